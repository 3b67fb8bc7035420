"""The Grid Engine backend, against a real Grid Engine."""
