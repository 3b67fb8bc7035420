"""The service under crashes, a full disk and crowds of clients."""
