"""Runs tasks durably. Knows no platform and no tool by name."""
