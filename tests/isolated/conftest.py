"""The files here run only inside the network namespace that `tests/test_isolated.py` makes for each."""

import socket
import struct

import pytest

from tests.net.parts import close_the_links_that_were_taken  # noqa: F401

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


@pytest.fixture(scope="session", autouse=True)
def _no_route_out():
    import fcntl  # Not on Windows, which collects this file too.

    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("Run these through tests/test_isolated.py, or under: unshare --map-root-user --net")
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
