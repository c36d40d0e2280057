"""Settings, the command line and the command table: what wires the rest together."""
