"""What is particular to PBS, against the stand-in commands."""
