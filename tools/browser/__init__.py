"""A browser for the model to use."""
