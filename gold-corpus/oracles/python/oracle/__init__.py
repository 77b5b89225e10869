"""Call sites from `ast`, and their targets from pyright."""
