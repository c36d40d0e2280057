"""A chat agent that asks before it does anything that matters."""
