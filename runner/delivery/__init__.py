"""What the runner shows to people: queued with the change that causes it, and then delivered."""
