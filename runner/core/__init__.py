"""Takes messages in, and advances their tasks. Begin with steps.py."""
