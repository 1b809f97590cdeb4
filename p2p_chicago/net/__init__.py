"""An authenticated link that carries frames, and the ways to get one."""
