"""Requests to host, join, play or resume a game, and the code that runs them. No argparse, no screen."""
