"""The protocol, the daemon and the client, as their users meet them."""
