"""The sentences that describe a game, shared by the full screen, `--plain` mode and the web page."""
