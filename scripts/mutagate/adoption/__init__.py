"""Sets another project up: its settings, nox sessions, Make targets and workflow."""
