import os

# As in a worker. Threads would make these small matrices many times slower on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
