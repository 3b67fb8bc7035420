"""Stand-ins for the commands of schedulers that cannot be installed."""
