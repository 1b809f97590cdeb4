"""Local games with no network and no signatures: lessons, puzzles, and practice from a past game's move."""
