"""Stops any name from being looked up or handed to a proxy, and notes it so that the test fails.

The public servers are known only by name, so this keeps every test away from them. A copy of this file
leads PYTHONPATH, which is how each Python that a test starts comes to run it.
"""

import os
import sys

NOTES = os.path.join(os.path.dirname(__file__), "names")  # noqa: PTH118, PTH120  (no imports at start-up)

#: Each has the host as its first argument. `net.sockets.proxy` raises the last before it uses a proxy.
_EVENTS = frozenset({"socket.getaddrinfo", "socket.gethostbyname", "p2p_chicago.proxy"})


def _stop_names(event, arguments):
    if event not in _EVENTS or not arguments[0]:
        return
    import ipaddress
    import socket

    host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
    try:
        ipaddress.ip_address(host)
    except ValueError:
        if host == "localhost":
            return
        if not host.endswith(".invalid"):  # Reserved for tests that want an unknown name.
            with open(NOTES, "a", encoding="utf-8") as notes:  # noqa: PTH123
                print(host, file=notes)
        raise socket.gaierror(socket.EAI_NONAME, "tests look up no name") from None


sys.addaudithook(_stop_names)
