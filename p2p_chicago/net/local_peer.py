"""What the network needs to know about the player, and what it may ask them."""

from collections.abc import Awaitable, Callable, Mapping

import trio
from msgspec import Struct, structs

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.net.features import FEATURES, Feature
from p2p_chicago.net.invite import Invite
from p2p_chicago.net.link import Peer
from p2p_chicago.net.notices import Notify
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.text import Text


class VersionMismatch(ChicagoError):
    """The two programs cannot play each other. `text` says who must upgrade."""


class FirstContact(Struct, frozen=True):
    """A meeting without an invite: both players must see the same `phrase`."""

    peer: Peer
    phrase: str
    #: The name is known, but with another key.
    new_key: bool


class LocalPeer(Struct, frozen=True):
    """Our side of a meeting."""

    identity: Identity
    name: str
    rules_version: int
    #: The name of each key met before.
    known: Mapping[str, str]
    #: When resuming or meeting again, the only key to let in.
    expected: str | None
    #: Asked one question at a time, and cancelled when the answer no longer matters.
    confirm: Callable[[FirstContact], Awaitable[bool]]
    notify: Notify
    #: What we list in the handshake.
    features: frozenset[Feature] = FEATURES
    #: The secret shared with the `expected` key, by which each finds the other at a relay.
    friend_token: bytes | None = None
    #: Whether that player may come by the invite's token instead, as to an unfinished game.
    by_invite: bool = True
    #: Whether to say that a host whom we wait for is not there yet. A person's screen shows it anyway.
    tells_absence: bool = True

    def __repr__(self) -> str:
        return f"LocalPeer({self.name!r})"

    def relay_invites(self, invite: Invite) -> list[Invite]:
        """The invite under each token by which to look for the other player at a relay."""
        if self.friend_token is None:
            return [invite]
        as_friends = structs.replace(invite, token=self.friend_token)
        return [invite, as_friends] if self.by_invite else [as_friends]

    def keeping_to(self, routes: Routes) -> "LocalPeer":
        """Going direct would show the address that a proxy or `direct: false` hides, so it is not offered."""
        hidden = routes.proxy or routes.relay_only
        return structs.replace(self, features=self.features - {"direct"}) if hidden else self

    def knows(self, key: str) -> bool:
        return key in self.known or key in (self.identity.key, self.expected)

    def has_new_key(self, peer: Peer) -> bool:
        """Whether we know this name, but not for this key."""
        owners = {key for key, name in self.known.items() if name.casefold() == peer.name.casefold()}
        return bool(owners) and peer.key not in {*owners, self.identity.key, self.expected}

    def warn_of_new_key(self, peer: Peer) -> None:
        if self.has_new_key(peer):
            warning = Text(
                "The {name} you met before had another key. This is a new computer, or somebody else.",
                name=peer.name,
            )
            self.notify(warning, warning=True)

    async def agrees(self, peer: Peer, phrase: str) -> bool:
        """Show the check phrase. It is a question unless this is the very key that we came for."""
        if peer.key != self.expected:
            return await self.confirm(FirstContact(peer, phrase, self.has_new_key(peer)))
        self.notify(Text("{name} is asked to check this phrase: {phrase}", name=peer.name, phrase=phrase))
        return True

    async def wait_for(self, peer: Peer, confirmed: trio.Event) -> None:
        """Wait for the other player's yes, and say so unless it comes at once."""
        with trio.move_on_after(1):
            await confirmed.wait()
            return
        self.notify(Text("Waiting for {name} to confirm the check phrase.", name=peer.name))
        await confirmed.wait()
