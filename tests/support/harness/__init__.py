"""What the end-to-end tests share: a service to talk to, documents to send, and patience."""
