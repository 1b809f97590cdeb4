"""Playing a game, whichever client shows it. Nothing here draws."""
