"""Levels 6 to 10 of the computer: neural networks trained by self-play, and the searches that use them."""
