"""The command `gridgate`, as its users meet it."""
