"""Mutants in, verdicts out."""
