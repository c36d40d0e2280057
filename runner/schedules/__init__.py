"""Reminders and jobs."""
