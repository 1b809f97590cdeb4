"""Reading the argument of `chicago join`, as pasted from a chat window: an invite, a code or an address."""

import re
import unicodedata
from contextlib import suppress

from p2p_chicago.errors import BadInput
from p2p_chicago.net.invite import PREFIX, Invite, parse_invite
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers.code import Code, find_code, refuse_mistyped_code
from p2p_chicago.net.servers.mailbox_connection import parse_mailbox
from p2p_chicago.net.sockets.address import Address, parse_address

Target = Invite | Code | Address

# Quotes and punctuation that chat programs and people put round a pasted line.
_WRAPPING = "\"'`‘’‚“”„«»‹›<>()*.,;!?…"
_COMMAND = re.compile(r"(?is).*chicago(?:\.exe)?\s+join(?:\s|\Z)")
#: How every invite starts: `PREFIX`, then the base32 letters of a small version number.
_INVITE_START = re.compile(PREFIX + "a(?:[a-l]|\\Z)")
#: Chat programs turn two hyphens into a dash.
_MAILBOX = re.compile(r"(?i)(?:--|[–—])mailbox[\s=]+(\S+)")
_MOST_PIECES = 20


def parse_target(pasted: str) -> Target:
    """Read what was pasted. A mangled invite or code raises `BadInput`, and never goes to a name server."""
    whole = " ".join("".join(c for c in pasted if unicodedata.category(c) != "Cf").split())
    if found := _find_invite(whole) or find_code(whole):
        return found
    command = _COMMAND.match(whole)
    text = whole[command.end() if command else 0 :].strip(_WRAPPING + " ")
    pieces = [piece.strip(_WRAPPING) for piece in text.lower().split()]
    for piece in pieces:
        if _resembles_invite(piece):
            return parse_invite(piece)
    refuse_mistyped_code(text)
    if "".join(pieces).startswith(PREFIX) and _resembles_invite("".join(pieces)):
        return parse_invite("".join(pieces))
    # French typography puts a space before a colon.
    return parse_address(re.sub(" ?: ?", ":", text))


def read_line(pasted: str) -> RouteOptions:
    """Extract the invite, code or address from a pasted line, and its `--mailbox` server if it has one."""
    named = _MAILBOX.search(pasted)
    mailbox = named and parse_mailbox(named[1].strip(_WRAPPING)).url
    target = parse_target(_MAILBOX.sub(" ", pasted))
    return RouteOptions(
        address=str(target) if isinstance(target, Address) else target.encode(), mailbox=mailbox
    )


def _find_invite(text: str) -> Invite | None:
    """Find an invite among other words, even if it is broken over lines: its checksum shows where it ends."""
    pieces = re.findall("[a-z0-9]+", text.lower())
    for start in range(len(pieces)):
        word = ""
        for piece in pieces[start : start + _MOST_PIECES]:
            word += piece
            if not PREFIX.startswith(word[: len(PREFIX)]):
                break
            with suppress(BadInput):
                return parse_invite(word)
    return None


def _resembles_invite(word: str) -> bool:
    if ".onion" in word or word.count(":") > 1:
        return False
    if _INVITE_START.match(word):
        # The word starts like an invite. It counts as one, however short, unless a dot or a colon suggests a
        # host name.
        return not re.search("[.:]", word[:20]) or (len(word) >= 50 and word.count(".") <= 1)
    if word.isalnum():
        return len(word) >= (20 if word.startswith(PREFIX) else 25)
    # A long word with a dot is a host name, unless it could be an invite with one letter mistyped as a dot.
    return len(word) >= 50 and (
        "." not in word or (word.count(".") == 1 and (word.startswith(PREFIX) or "." in word[: len(PREFIX)]))
    )
