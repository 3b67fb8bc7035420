"""What the stand-ins of all schedulers share.

Each command is a thin client of one background process, which holds all state and answers one call at a time.
"""
