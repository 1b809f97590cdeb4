"""The errors for a connection that fails, each with advice for the player."""

from collections.abc import Sequence

from p2p_chicago.errors import ChicagoError, Foreseen
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.own_addresses import Reach, classify_public
from p2p_chicago.text import Text

SEE_DOCTOR = Text('"Doctor", in the menu (chicago doctor --internet), finds out what this network allows.')


class Unreachable(ChicagoError):
    """One route failed. `text` says how, and `hint` what to do about it."""

    def __init__(self, text: Text, hint: Text) -> None:
        super().__init__(text)
        self.hint = hint

    @property
    def in_full(self) -> Text:
        return Text("{lines} {line}", lines=self.text, line=self.hint)


class OwnNetwork(Unreachable):
    """The fault is on this computer's side, so no other server would do better."""


class Offline(OwnNetwork):
    def __init__(self) -> None:
        super().__init__(
            Text("This computer has no working connection to the internet."),
            Text("Check its Wi-Fi or its cable."),
        )


class Intercepted(OwnNetwork):
    """A public server's certificate is not trusted: probably a Wi-Fi sign-in page answered in its place."""

    def __init__(self) -> None:
        super().__init__(
            Text("This network does not let you reach the internet yet."),
            Text("Sign in to the Wi-Fi in a browser. If the browser works, check this computer's clock."),
        )


class ProxyDown(OwnNetwork):
    def __init__(self, proxy: Address) -> None:
        super().__init__(
            Text("Your proxy at {proxy} cannot be used.", proxy=proxy),
            Text("Check that the proxy is running, and its port and password."),
        )


def system_proxy_down(proxy: Address) -> OwnNetwork:
    return OwnNetwork(
        Text("This computer is set to use a proxy at {proxy}, which cannot be used.", proxy=proxy),
        Text("Start it, or change that in the system's settings (or in HTTPS_PROXY or ALL_PROXY)."),
    )


def system_proxy_not_understood() -> OwnNetwork:
    return OwnNetwork(
        Text("This computer is set to use a kind of proxy that the game does not know."),
        Text("Give one that begins with socks5:// or http:// (--proxy)."),
    )


class Untrusted(Unreachable):
    def __init__(self, server: Address) -> None:
        super().__init__(
            Text("{server} has no certificate that this computer trusts.", server=server),
            Text("Check the server's set-up, your clock, and that you have signed in to the Wi-Fi."),
        )


class HungUp(Unreachable):
    def __init__(self, server: Address) -> None:
        super().__init__(Text("{server} hung up.", server=server), Text("Try again."))


def most_telling(failures: Sequence[Foreseen]) -> Foreseen:
    """Pick which failure to report, after several ways to one server have failed.

    A fault of our own network comes first, since it explains the others.
    """
    return next((failure for failure in failures if isinstance(failure, OwnNetwork)), failures[0])


def unknown_name(address: Address) -> Unreachable:
    return Unreachable(
        Text("The name {name} is unknown.", name=address.host),
        Text("Check its spelling and your connection, or ask for the invite instead."),
    )


def timed_out(address: Address) -> Unreachable:
    return Unreachable(Text("{address} did not answer in time.", address=address), _behind_a_router(address))


def timed_out_by_proxy(address: Address, proxy: Address) -> Unreachable:
    why = Text(
        "{address} did not answer in time through your proxy at {proxy}.", address=address, proxy=proxy
    )
    return Unreachable(why, Text("Check that the proxy works, and that your friend is still waiting."))


class NobodyListens(Unreachable):
    """The computer is there, and the port is closed."""


def refused(address: Address) -> Unreachable:
    return NobodyListens(
        Text("{address} refused the connection.", address=address),
        Text(
            "Nobody is hosting on that port, or a router is in the way. Check that your friend is"
            " still waiting. If so, they can host with a short code (--internet), or you can swap"
            " who hosts."
        ),
    )


def no_way(address: Address) -> Unreachable:
    return Unreachable(
        Text("There is no way from here to {address}.", address=address), _behind_a_router(address)
    )


def local_network_denied(address: Address) -> Unreachable:
    return Unreachable(
        Text("There is no way from here to {address}.", address=address),
        Text(
            "If your friend is on this network, macOS may be keeping your terminal off it: allow it in "
            "System Settings, under Privacy & Security, then Local Network. Otherwise ask for a short code "
            "(--internet)."
        ),
    )


def _behind_a_router(address: Address) -> Text:
    if classify_public(address) in (Reach.NETWORK, Reach.CARRIER):
        cause = Text("That is a private address: it works only on the host's own network, firewall allowing.")
    else:
        cause = Text("The host is probably behind a home router or a firewall.")
    return Text(
        "{cause} They can host again with a short code (--internet), you can share a VPN such"
        " as Tailscale, or you can swap who hosts.",
        cause=cause,
    )
