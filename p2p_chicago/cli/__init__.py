"""From arguments to a request, and from its result to an exit status. One module to a command."""
