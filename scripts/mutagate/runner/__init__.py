"""Runs inside the project's pytest, and imports nothing from the rest of mutagate.

Workers load this package under another name, with relative imports only, so that it keeps working
when mutagate is itself the code under test.
"""
