"""Platform in, platform out. Each adapter is a `runner.channel.Channel`."""
