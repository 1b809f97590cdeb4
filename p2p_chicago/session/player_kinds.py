"""How a session treats each kind of player."""

import math
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

PlayerKind = Literal["person", "script", "bot"]


class Policy(Struct, frozen=True, kw_only=True):
    #: Somebody watches: they decide who takes the seat, and keep their board when connecting fails.
    attended: bool
    #: The opponent is on another machine: they are remembered, can be away, and can fall silent.
    remote: bool = True
    #: A resumed game is shown, and a move can be kept or the game resigned, before the opponent is back.
    plays_alone: bool = True
    #: Seconds for which a result waits for the closing entries. The session goes on fetching them afterwards.
    patience: float = 3
    #: How many links may end in a protocol error before the session gives up.
    most_protocol_errors: float = math.inf


#: Closing takes two round trips, so a person sees the result within three seconds whatever happens.
PERSON = Policy(attended=True)
#: A script types a person's commands through a pipe, so it must be asked nothing that it does not expect.
SCRIPT = Policy(attended=False)
#: A bot leaves at the result, so it first waits long enough for a dead link to be noticed and replaced.
BOT = Policy(attended=False, plays_alone=False, patience=45, most_protocol_errors=3)


def policy_for(kind: PlayerKind, *, against_computer: bool) -> Policy:
    policy = {"person": PERSON, "script": SCRIPT, "bot": BOT}[kind]
    return replace(policy, attended=False, remote=False) if against_computer else policy
