"""Listening on one port, for IPv4 and IPv6 alike."""

import errno
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack

import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.sockets.address import Address, as_ip, clean_host
from p2p_chicago.net.sockets.tcp_options import tune
from p2p_chicago.text import Text, excerpt

_FAMILY_SWITCHED_OFF = (errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT, errno.EADDRNOTAVAIL)
_TRIES_FOR_ANY_PORT = 10


class PortUnusable(ChicagoError):
    """The port is taken, or we may not listen on it."""


async def resolve_bind(bind: str | None) -> list[str]:
    """The IP addresses that `--bind` stands for."""
    if bind is None:
        return ["0.0.0.0", "::"]
    host = clean_host(bind.strip().removeprefix("[").removesuffix("]"))
    if host == "localhost":
        return ["127.0.0.1", "::1"]
    if host and as_ip(host):
        return [host]
    try:
        found = await trio.socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM) if host else []
    except OSError:
        found = []
    if not found:
        raise _not_ours(bind)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def listen(hosts: list[str], port: int) -> list[trio.SocketListener]:
    """Listen on the same port at each of `hosts` that this machine has. Port 0 means any."""
    tries = 1 if port else _TRIES_FOR_ANY_PORT
    while True:
        try:
            return [trio.SocketListener(bound) for bound in _bind(hosts, port)]
        except OSError as error:
            # The free port that the system picked for IPv4 may be taken for IPv6, so try another.
            tries -= 1
            if not tries or error.errno != errno.EADDRINUSE:
                raise _cannot_listen(port, error) from None


def local_address(listener: trio.SocketListener) -> Address:
    return Address(*listener.socket.getsockname()[:2])


async def accept_for_ever(
    listener: trio.SocketListener, answer: Callable[[trio.abc.Stream, str], None]
) -> None:
    """Pass on each connection, with the IP address that it comes from."""
    while True:
        try:
            stream = await listener.accept()
        except OSError:
            # We are out of descriptors or memory. A short pause avoids a busy loop until a handshake ends.
            await trio.sleep(0.1)
            continue
        try:
            source = stream.socket.getpeername()[0]
        except OSError:
            await trio.aclose_forcefully(stream)
        else:
            tune(stream.socket)
            answer(stream, source)


def _bind(hosts: list[str], port: int) -> list[trio.socket.SocketType]:
    sockets = []
    with ExitStack() as on_failure:
        for host in hosts:
            try:
                sockets.append(on_failure.enter_context(_listening_socket(host, port)))
            except socket.gaierror:
                continue
            except OSError as error:
                if error.errno not in _FAMILY_SWITCHED_OFF:
                    raise
            else:
                port = sockets[-1].getsockname()[1]
        on_failure.pop_all()
    if not sockets:
        raise _not_ours(hosts[0])
    return sockets


def _listening_socket(host: str, port: int) -> trio.socket.SocketType:
    [(family, _, _, _, address), *_] = socket.getaddrinfo(host, port, flags=socket.AI_NUMERICHOST)
    # This sets SO_REUSEADDR where that is safe, so hosting again at once works.
    listening = socket.create_server(address, family=family, backlog=socket.SOMAXCONN)
    tune(listening)
    return trio.socket.from_stdlib_socket(listening)


def _not_ours(bind: str) -> BadInput:
    return BadInput(
        Text(
            "'{bind}' is not an address of this machine. Leave --bind out, or give one such as 127.0.0.1.",
            bind=excerpt(bind),
        )
    )


def _cannot_listen(port: int, error: OSError) -> ChicagoError:
    if error.errno == errno.EADDRINUSE:
        why = Text("Port {port} is taken, perhaps by another game.", port=port)
    elif isinstance(error, PermissionError):
        why = Text("You are not allowed to listen on port {port}.", port=port)
    else:
        why = Text(
            "Cannot listen on port {port} ({reason}).", port=port, reason=os.strerror(error.errno or 0)
        )
    return PortUnusable(
        Text('{why} Choose another, or 0 for any free one, under "Connection" (--port 0).', why=why)
    )
