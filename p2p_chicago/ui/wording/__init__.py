"""The game in sentences, for every client."""
