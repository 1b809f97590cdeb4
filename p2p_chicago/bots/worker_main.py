"""The program that a `Worker` runs: pickled calls in, pickled results out, until its input ends."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import BinaryIO

from p2p_chicago.bots import strategies
from p2p_chicago.errors import ChicagoError

HEADER = 4


def framed(thing: object) -> bytes:
    body = pickle.dumps(thing)
    return len(body).to_bytes(HEADER) + body


def _serve(calls: SimpleQueue[bytes]) -> None:
    try:
        while True:
            function, arguments = pickle.loads(calls.get())
            try:
                result = function(*arguments)
            except ChicagoError as error:
                result = error
            sys.stdout.buffer.write(framed(result))
            sys.stdout.buffer.flush()
    except BaseException as error:
        print(repr(error), file=sys.stderr, flush=True)
    finally:
        _leave()


def _leave() -> None:
    strategies.dismiss()
    os._exit(0)  # Unlike `sys.exit`, this ends the process at once, even in the middle of a search.


def _take_stdin() -> BinaryIO:
    """Return a private copy of standard input, and point descriptor 0 at the null device.

    On Windows, importing NumPy touches descriptor 0, and hangs while another thread is reading from it.
    """
    taken = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return taken


def main() -> None:
    # The parent handles Ctrl-C. An empty handler is used because exec: bots would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda *_: None)
    # The matrices are small: more threads would only fight over the cores.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    parent = _take_stdin()
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_serve, args=(calls,), daemon=True).start()
    # This thread only reads, so it sees at once when the parent process exits or is killed.
    while header := parent.read(HEADER):
        calls.put(parent.read(int.from_bytes(header)))
    _leave()


if __name__ == "__main__":
    main()
