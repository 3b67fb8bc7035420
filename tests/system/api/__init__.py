"""The protocol and the daemon, as their callers meet them."""
