"""The code that runs in a worker, and executes a `Script`.

It does not depend on how the worker is started or confined. The grader process trusts nothing that
comes from here.
"""
