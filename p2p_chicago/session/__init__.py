"""One session between a journal, a link and a player."""
