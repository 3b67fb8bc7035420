"""What only the local backend promises."""
