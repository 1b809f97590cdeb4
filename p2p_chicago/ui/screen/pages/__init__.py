"""The pages of the full screen, one to a file."""
