"""What every client needs of a terminal: keys, widths, output and the clipboard."""
