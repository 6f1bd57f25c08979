"""The disposable copies in which mutants run."""
