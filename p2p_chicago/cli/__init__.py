"""The command line. Each command's module reads its arguments, runs it, and returns an exit status."""
