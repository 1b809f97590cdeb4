"""Fit the boss's network by self-play, starting from random weights.

    python -m scripts.train_boss [--rounds N] [--games N] [--steps N] [--seed N] [--output FILE]

Each round plays a thousand games with the network as it is, then moves it towards their TD(λ)
returns. It also learns who took each street, which teaches it much faster than the result alone.
"""

import os

# Before NumPy loads. Each number of threads splits the long sums of a gradient differently, so the last bit
# differs; self-play soon turns that into other moves, and so into other weights.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
