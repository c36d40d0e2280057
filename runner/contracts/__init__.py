"""All that an adapter or a tool may import."""
