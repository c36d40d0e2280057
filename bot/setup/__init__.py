"""`sayso init` and `sayso doctor`."""
