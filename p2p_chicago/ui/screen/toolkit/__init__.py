"""What the full screen is made of, whatever the game: terminal, canvas, pages and the typed line."""
