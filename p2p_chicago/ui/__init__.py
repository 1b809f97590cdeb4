"""The user interface: it shows a game as text, screens or a web page, and turns keys into moves."""
