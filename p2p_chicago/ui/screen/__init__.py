"""The full-screen client. Pages draw on a canvas; `toolkit.application` paints it with prompt_toolkit."""
