"""The Slurm backend, against a real Slurm."""
