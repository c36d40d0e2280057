"""Slash commands. `table` lists them, `dispatch` runs them, and the other modules carry them out."""
