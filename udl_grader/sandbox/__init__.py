"""Runs student code in workers that are given inputs and hold no solutions.

`pool.Sandbox` is the entry point. It gets workers from a `backend.Backend`, and `process` is the
backend that uses confined operating-system processes.
"""
