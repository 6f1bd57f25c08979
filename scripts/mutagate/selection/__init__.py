"""What to judge: targets, changed lines, doors and the sample."""
