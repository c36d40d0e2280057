"""sayso beside other bots. docs/performance.md has the method."""
