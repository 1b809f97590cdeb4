"""Fit level 10's network by self-play, starting from the boss's opinions.

    python -m scripts.train_level_10 [--rounds N] [--games N] [--steps N] [--seed N] [--output FILE]

In each round one process plays games with the network as it is, while the other moves it towards the
TD(λ) returns of the rounds before: who wins, and who takes each street.
"""

from scripts import train_boss  # noqa: F401 (it keeps NumPy to one thread, and must come before it)
