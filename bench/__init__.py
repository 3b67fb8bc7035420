"""gridgate beside its peers. bench/run starts it, and docs/performance.md holds the figures."""
