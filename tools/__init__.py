"""The tools that come with sayso."""
