"""One sitting between a journal, a link and a player."""
