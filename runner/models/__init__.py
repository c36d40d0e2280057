"""The models that come with sayso."""
