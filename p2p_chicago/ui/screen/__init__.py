"""The full-screen client. Pages draw on a canvas; `toolkit.terminal` paints it with prompt_toolkit."""
