"""A conversation's files."""
