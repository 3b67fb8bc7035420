"""The HTCondor backend, against a real pool."""
