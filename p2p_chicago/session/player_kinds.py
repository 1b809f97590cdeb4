"""How a session treats each kind of player."""

import math
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

PlayerKind = Literal["person", "script", "bot"]


class Policy(Struct, frozen=True, kw_only=True):
    #: Whether a person is playing over a network. They choose who may join, and stay in the game if
    #: connecting fails.
    attended: bool
    #: Whether the opponent is reached over a network, and so is remembered, and can be away or fall silent.
    remote: bool = True
    #: Whether the player can see a resumed game, choose a move or resign before the opponent is back.
    plays_alone: bool = True
    #: How many seconds to wait for the game's closing entries before showing the result without them.
    patience: float = 3
    #: How many links may end in a protocol error before the session gives up.
    most_protocol_errors: float = math.inf


#: A person sees the result within three seconds, enough for the two round trips of the closing entries.
PERSON = Policy(attended=True)
#: A script types a person's commands through a pipe, so it must be asked nothing that it does not expect.
SCRIPT = Policy(attended=False)
#: A bot exits once told the result, so its `patience` is long enough to notice a dead link and reconnect.
BOT = Policy(attended=False, plays_alone=False, patience=45, most_protocol_errors=3)


def policy_for(kind: PlayerKind, *, against_computer: bool) -> Policy:
    policy = {"person": PERSON, "script": SCRIPT, "bot": BOT}[kind]
    return replace(policy, attended=False, remote=False) if against_computer else policy
