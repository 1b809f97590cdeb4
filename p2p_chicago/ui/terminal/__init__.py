"""Terminal helpers for the full screen and `--plain`: keys, text widths, output and the clipboard."""
