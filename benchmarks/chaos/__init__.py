"""Crashes under load. docs/chaos.md has the method."""
