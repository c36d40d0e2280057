"""`sayso eval`."""
