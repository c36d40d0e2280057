"""The program that parses untrusted files. It imports nothing else of sayso, so as to start quickly."""
