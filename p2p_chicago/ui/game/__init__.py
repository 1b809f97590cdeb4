"""The input handling and game state that the full screen and `--plain` mode share. Nothing here draws."""
