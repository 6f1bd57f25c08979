"""One module a command: its options, then its stages in order."""
