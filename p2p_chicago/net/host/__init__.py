"""The side that is called: its port, its invite, and who is let in."""
