"""The errors that tell a guest why they did not reach the host, and what to do next."""

from collections.abc import Sequence

from p2p_chicago.errors import ChicagoError, Foreseen
from p2p_chicago.net.link.frames import Garbled, LinkLost
from p2p_chicago.net.link.handshake import Unproved
from p2p_chicago.net.link.handshake_messages import Reason
from p2p_chicago.net.local_peer import VersionMismatch
from p2p_chicago.net.servers.relay import gave_up
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.unreachable import SEE_DOCTOR, NobodyListens, OwnNetwork, Unreachable
from p2p_chicago.text import Text


class SeatRefused(ChicagoError):
    """The host was reached, and one of the two players said no."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(_why_refused(reason))
        self.reason = reason


class GaveUp(ChicagoError):
    """Our time limit for waiting for the friend at the public relays has run out."""

    def __init__(self) -> None:
        super().__init__(gave_up())


class HostAbsent(Unreachable):
    def __init__(self, relay: Address) -> None:
        super().__init__(
            Text("Your friend is not at the relay {address}.", address=relay),
            Text("If they are still waiting, and this is their latest invite, their network is in the way."),
        )


class NoRoute(ChicagoError):
    """Every route failed.

    `text` has a line for each route, then advice. `brief` is the main failure alone.
    """

    def __init__(self, failures: Sequence[Unreachable]) -> None:
        # Pick the failure to give advice on. First choice: a relay worked but the host was not there. Second:
        # our own network is at fault. Otherwise the last failure, which is a relay's if we tried one, since a
        # relay should work from anywhere.
        absent = [failure for failure in failures if isinstance(failure, HostAbsent)]
        own = [failure for failure in failures if isinstance(failure, OwnNetwork)]
        telling = (absent or own or failures)[-1]
        self.brief = telling.in_full if telling in own else telling.text
        #: True if the network seems to work, and the host is simply not waiting for us.
        self.host_absent = isinstance(telling, HostAbsent | NobodyListens)
        lines = Text("Could not reach the host.")
        for line in dict.fromkeys(failure.text for failure in ([telling] if telling in own else failures)):
            lines = Text("{lines}\n  {line}", lines=lines, line=line)
        lines = Text("{lines}\n{line}", lines=lines, line=telling.hint)
        super().__init__(Text("{lines}\n{line}", lines=lines, line=SEE_DOCTOR))


def explain(failures: Sequence[Foreseen]) -> ChicagoError:
    for failure in failures:
        if isinstance(failure, VersionMismatch):
            return failure
    return NoRoute([failure for failure in failures if isinstance(failure, Unreachable)])


def broken(address: Address, error: LinkLost) -> Unreachable:
    if isinstance(error, Unproved):
        return Unreachable(
            Text("{address} could not prove that it is the host.", address=address),
            Text("Somebody may be listening in. Try from another network, or swap who invites."),
        )
    if isinstance(error, Garbled):
        return Unreachable(
            Text("Something other than this game answers at {address}.", address=address),
            Text("Check the address and the port with your friend."),
        )
    return Unreachable(
        Text("{address} hung up before you were seated.", address=address),
        Text("Check that your friend is still waiting, then join again."),
    )


def silent(address: Address) -> Unreachable:
    return Unreachable(
        Text("{address} took the connection, but did not answer in time.", address=address),
        Text("Check the address and the port with your friend, and that their program is not suspended."),
    )


def somebody_else(address: Address) -> Unreachable:
    return Unreachable(
        Text(
            "The host at {address} is not the player you are looking for, or does not know you.",
            address=address,
        ),
        Text("The address has changed hands, or somebody is listening in. Ask your friend for a new invite."),
    )


def not_this_invite(address: Address) -> Unreachable:
    return Unreachable(
        Text("This invite is no longer valid at {address}, or another table is there.", address=address),
        Text("Ask your friend for the invite that is now on their screen."),
    )


def _why_refused(reason: Reason) -> Text:
    match reason:
        case "taken":
            return Text(
                "The seat at this table is taken. Ask the host to open another, or host one yourself."
            )
        case "reserved":
            return Text(
                'The host is resuming a game with somebody else. Ask them to choose "Invite somebody"'
                " (chicago host)."
            )
        case "secret" | "declined":
            return Text("The host did not let you in. Ask them for their code or invite.")
        case "phrase":
            return Text(
                "The check phrase was not confirmed. If the two phrases differed, somebody may be "
                "listening in: ask your friend for their invite, and join with that."
            )
        case "limit":
            return Text("Too many strangers have tried this table. Join with the invite, or wait a minute.")
