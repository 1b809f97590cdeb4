"""TLS to a server, whose certificate the system must trust. The players' own TLS is in `net.link.tls`."""

import ssl

import trio

from p2p_chicago.net.link.tls import is_tls_fault
from p2p_chicago.net.servers import operators
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.unreachable import HungUp, Intercepted, Untrusted


async def secure(stream: trio.abc.Stream, server: Address) -> trio.abc.Stream:
    try:
        secured = trio.SSLStream(
            stream, trusting_the_system(), server_hostname=server.host, https_compatible=True
        )
        await secured.do_handshake()
    except (trio.BrokenResourceError, OSError) as error:
        # The system's own failure to check a certificate is a plain `OSError`, which trio does not wrap.
        if isinstance(error, trio.BrokenResourceError) and not is_tls_fault(error):
            raise HungUp(server) from None
        raise Intercepted() if operators.is_public(server) else Untrusted(server) from None
    return secured


def trusting_the_system() -> ssl.SSLContext:
    import truststore  # Use the system's root certificates: Python for macOS ships with none.

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
