"""TLS to a server, whose certificate the system must trust. The players' own TLS is in `net.tls`."""

import ssl
from typing import Any, cast

import trio

from p2p_chicago.net.address import Address
from p2p_chicago.net.routes import operators
from p2p_chicago.net.routes.unreachable import HungUp, Intercepted, Untrusted


class _Handshake:
    """Stands in for the context of a `trio.SSLStream`, which would shake hands on the screen's thread.

    On Windows and macOS, checking a certificate may fetch a root, for seconds.
    """

    def __init__(self, hostname: str) -> None:
        self._hostname = hostname

    def wrap_bio(self, incoming: ssl.MemoryBIO, outgoing: ssl.MemoryBIO, **_: Any) -> ssl.SSLObject:
        self._incoming, self._outgoing = incoming, outgoing
        self._tls = trusting_the_system().wrap_bio(incoming, outgoing, server_hostname=self._hostname)
        return self._tls

    async def run(self, stream: trio.abc.Stream) -> None:
        while True:
            done = await trio.to_thread.run_sync(self._step, abandon_on_cancel=True)
            await stream.send_all(self._outgoing.read())
            if done:
                vars(self._tls)["do_handshake"] = lambda: None  # Or trio's call would check it all again.
                return
            if not (data := await stream.receive_some()):
                raise trio.BrokenResourceError
            self._incoming.write(data)

    def _step(self) -> bool:
        try:
            self._tls.do_handshake()
        except ssl.SSLWantReadError:
            return False
        return True


async def secure(stream: trio.abc.Stream, server: Address) -> trio.abc.Stream:
    try:
        handshake = _Handshake(server.host)
        secured = trio.SSLStream(stream, cast(ssl.SSLContext, handshake), https_compatible=True)
        await handshake.run(stream)
    except trio.BrokenResourceError:
        raise HungUp(server) from None
    except OSError:  # Any `ssl.SSLError`, and the system's own failures to check.
        raise Intercepted() if operators.is_public(server) else Untrusted(server) from None
    return secured


def trusting_the_system() -> ssl.SSLContext:
    import truststore  # Python's own build for macOS has no root certificates.

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
