"""Runs inside the project's pytest, and imports nothing from the rest of mutagate."""
