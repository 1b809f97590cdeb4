"""The full-screen client. Pages draw on a canvas; only `terminal` knows prompt_toolkit."""
