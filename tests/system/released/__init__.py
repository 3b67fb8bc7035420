"""Holding this build to the last release's own tests. scripts/test-released runs them."""
