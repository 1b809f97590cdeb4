"""What the network needs to know about the player, and what it may ask them."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

import trio
from msgspec import Struct, field

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.net.link.link import Peer
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text

#: How long to wait for the other side's answer before saying that we are waiting. A bot answers sooner.
AT_ONCE_SECONDS = 1


class VersionMismatch(ChicagoError):
    """The two programs cannot play each other. `text` says who must upgrade."""


class FirstContact(Struct, frozen=True):
    """A meeting without an invite: both players must see the same `phrase`."""

    #: The other player. None if we are the guest, who learns the host's name only once let in.
    peer: Peer | None
    phrase: str
    #: True if we have met a player of this name before, but with another key.
    new_key: bool = False


class LocalPeer(Struct, frozen=True):
    """Our own player, as the network code sees them.

    `confirm` and `admit` are called one at a time, and are cancelled once the answer no longer matters.
    """

    identity: Identity
    name: str
    rules_version: int
    #: The players met before: each one's name, by public key.
    known: Mapping[str, str]
    #: When resuming or meeting again, the only key to let in.
    expected: str | None
    confirm: Callable[[FirstContact], Awaitable[bool]]
    #: Asks our player whether to let in a past opponent who has come without the invite.
    admit: Callable[[Peer], Awaitable[bool]]
    notify: Notify
    #: Whether we offer to move a relayed link onto a direct connection, which shows our address.
    direct: bool = True
    #: Whether to say that a friend whom we wait for is not there yet. A person's screen shows it anyway.
    tells_absence: bool = True
    #: A random id that distinguishes this running program from another with the same key.
    program_nonce: str = field(default_factory=lambda: secrets.token_hex(16))

    def __repr__(self) -> str:
        return f"LocalPeer({self.name!r})"

    @property
    def known_keys(self) -> set[str]:
        return {*self.known, self.identity.key, *([self.expected] if self.expected else [])}

    def has_new_key(self, peer: Peer) -> bool:
        return peer.key != self.identity.key and peer.has_the_name_of_another(self.known)

    @asynccontextmanager
    async def saying_if_slow(self, text: Text) -> AsyncIterator[None]:
        """Show `text` if the block, which waits for the other player's answer, does not end at once."""

        async def say() -> None:
            await trio.sleep(AT_ONCE_SECONDS)
            self.notify(text)

        async with background() as nursery:
            nursery.start_soon(say)
            yield
