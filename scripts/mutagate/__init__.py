"""Mutation testing for pytest projects."""

__version__ = "0.1.0"
