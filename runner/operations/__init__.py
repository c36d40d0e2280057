"""What the service does and tells for commands, the console and programs. One module for each subject."""
