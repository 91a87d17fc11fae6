"""Chapter 20: why does deep learning work?"""
