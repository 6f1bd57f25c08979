"""What a run found, and what is kept of it."""
