"""The branch-coverage floor."""
