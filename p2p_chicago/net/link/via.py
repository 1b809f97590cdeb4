"""The kinds of route that a link can take. This is outside `link.py` so that importing it avoids trio."""

from typing import Literal

#: A relay reached through a proxy counts as a relay.
Via = Literal["direct", "relay", "proxy"]
