"""What a program can do beyond release 1.0.0. Each side lists its own in the handshake.

A new message needs a name here and a row in protocol/CONNECTION.md, and is sent only if that name is in
`Peer.features`. The protocol number then need not change.
"""

from collections.abc import Collection
from typing import Literal, get_args

Feature = Literal["direct", "friend-token", "kept-chat"]
FEATURES: frozenset[Feature] = frozenset(get_args(Feature))

#: With these limits a full list fits in a handshake frame beside the longest name.
MOST_FEATURES = 20
LONGEST_FEATURE = 16


def shared(ours: frozenset[Feature], theirs: Collection[str]) -> frozenset[Feature]:
    """What both sides listed. A name that we do not know is stepped over."""
    return frozenset(feature for feature in ours if feature in theirs)
