"""What the commands that play no game print, for people and for scripts."""
