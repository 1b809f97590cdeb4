"""A game as one web page, to show a friend."""
