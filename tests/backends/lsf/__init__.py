"""What is particular to LSF, against the stand-in commands."""
