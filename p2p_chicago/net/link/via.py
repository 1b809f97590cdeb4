"""What carries a link. It is apart from `link`, so that naming it does not load trio."""

from typing import Literal

#: A relay reached through a proxy counts as a relay.
Via = Literal["direct", "relay", "proxy"]
