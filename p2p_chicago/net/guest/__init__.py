"""The side that calls: where it may call, and the race between routes."""
