"""What is particular to LoadLeveler, against the stand-in commands."""
