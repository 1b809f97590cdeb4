"""The strongest level: a network fitted by self-play, and a search that plays many games at once."""
