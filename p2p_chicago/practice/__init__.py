"""Games on the rules alone, which sign nothing: lessons, puzzles, and playing on from a replay."""
