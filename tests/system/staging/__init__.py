"""Data staging, uploads and downloads, against servers that the tests start on loopback."""
