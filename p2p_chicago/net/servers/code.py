"""A short code, such as 74-kiwi-piano-zoo, and how to find one in what a person says or types."""

import difflib
import re
import secrets
from collections.abc import Iterator

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.language.words import Vocabulary, Word
from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.servers.mailbox_connection import mailbox_servers
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.text import Text, excerpt, without_accents

EXAMPLE = "74-kiwi-piano-zoo"
CODE_WORDS = 3
#: The server number in a code from a player's own server. Numbers 0 and 1 are the two public servers.
OWN_SERVER = 2

# A checksum: a code's number modulo 11 is always 8. A wrong digit, or a swap of neighbouring digits, changes
# that.
_MODULUS = 11
_REMAINDER = 8
_SERVERS = 3
_MOST_DIGITS = 8
_ANY_WORD = "|".join(WORDS)
#: What people say or type between the parts of a code.
_BETWEEN = Vocabulary(
    Word("typed between a code's words", "and,then,next,finally,plus,dash,hyphen,minus,comma,space,um,er,uh")
)


class Code(Struct, frozen=True):
    #: Which mailbox server holds the code: an index into `OPERATORS`, or `OWN_SERVER`.
    server: int
    #: The number that the server gave to this code's mailbox. Magic Wormhole calls it a nameplate.
    nameplate: int
    words: tuple[str, ...]

    def __repr__(self) -> str:
        return "Code(<secret>)"

    def encode(self) -> str:
        number = _MODULUS * (_SERVERS * self.nameplate + self.server) + _REMAINDER
        return "-".join((str(number), *self.words))

    @property
    def password(self) -> str:
        """The code as Magic Wormhole would write it."""
        return "-".join((str(self.nameplate), *self.words))


def server_number(server: WebServer) -> int:
    public = mailbox_servers(None)
    return public.index(server) if server in public else OWN_SERVER


def server_of(code: Code, own: str | None) -> WebServer:
    """Return the server that holds the code.

    Raises `BadInput` if our settings do not allow that server. On any other, the same number may be a
    stranger's.
    """
    for server in mailbox_servers(own):
        if server_number(server) == code.server:
            return server
    if own:
        raise BadInput(
            Text(
                'This code is from a public server, and you named your own. To use it, clear "Server '
                'for codes" under "Connection" (--mailbox=).'
            )
        )
    raise BadInput(
        Text(
            'This code is from your friend\'s own server. Give its address as "Server for codes" '
            'under "Connection" (the same --mailbox as theirs).'
        )
    )


def random_words() -> tuple[str, ...]:
    return tuple(secrets.choice(WORDS) for _ in range(CODE_WORDS))


def find_code(text: str) -> Code | None:
    """The first whole code in `text`, whatever its case, accents and separators."""
    for digits, words in _numbers_with_words(_pieces(text)):
        if len(words) == CODE_WORDS and all(word in WORDS for word in words):
            # The code's number may be typed as separate digits, or follow an unrelated number, so try each
            # tail of the digits.
            for start in reversed(range(len(digits))):
                if code := _code("".join(digits[start:]), words):
                    return code
    return None


def refuse_mistyped_code(text: str) -> None:
    """Given text with no whole code in it, raise `BadInput` if it was meant as one.

    A code is also a well-formed host name, and must not be sent to a name server.
    """
    pieces = _pieces(text)
    _, words = max(_numbers_with_words(pieces), key=lambda found: _listed(found[1]), default=([], []))
    if not _resembles_code(text, pieces, words):
        return
    if len(words) < CODE_WORDS:
        raise BadInput(Text("A code is a number and three words, such as {example}.", example=EXAMPLE))
    for word in words:
        if word not in WORDS:
            [nearest] = difflib.get_close_matches(excerpt(word), WORDS, 1, 0)
            raise BadInput(
                Text(
                    "No code has the word '{word}'. Did you mean '{nearest}'?",
                    word=excerpt(word),
                    nearest=nearest,
                )
            )
    raise BadInput(Text("The number of this code has a slip in it. Ask your friend to read it again."))


def complete_code(line: str) -> list[str]:
    """The completions of the last word of `line`, if the line ends in a partly typed code."""
    typing = re.search(r"[0-9][\s-]+(?:[a-z]+[\s-]+){0,2}([a-z]+)\Z", _plain(line))
    if not typing:
        return []
    before = re.sub(r"[^\s-]*\Z", "", line.split()[-1])
    return [before + word for word in WORDS if word.startswith(typing[1])]


def _plain(text: str) -> str:
    return without_accents(text.casefold())


def _pieces(text: str) -> list[str]:
    """Split `text` into numbers and words, separating any that were run together, as in 74kiwipiano."""
    pieces: list[str] = []
    for piece in re.findall("[a-z0-9]+", _plain(text)):
        if pieces and _BETWEEN.read(piece):
            continue
        parts = re.findall(f"^[0-9]+|{_ANY_WORD}", piece)
        pieces += parts if "".join(parts) == piece else [piece]
    return pieces


def _numbers_with_words(pieces: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each run of numbers in `pieces`, with the three pieces after it, which may be a code's words."""
    digits: list[str] = []
    for at, piece in enumerate(pieces):
        if piece[0].isdigit():
            digits = [*digits[-_MOST_DIGITS:], piece]
        elif digits:
            yield digits, pieces[at : at + CODE_WORDS]
            digits = []


def _code(number: str, words: list[str]) -> Code | None:
    if len(number) > _MOST_DIGITS or not number.isdigit():
        return None
    quotient, remainder = divmod(int(number), _MODULUS)
    nameplate, server = divmod(quotient, _SERVERS)
    return Code(server, nameplate, tuple(words)) if nameplate and remainder == _REMAINDER else None


def _listed(words: list[str]) -> int:
    return sum(word in WORDS for word in words)


def _resembles_code(text: str, pieces: list[str], words: list[str]) -> bool:
    if re.search(r":[0-9]+/?\Z", text):
        return False  # Text that ends in a port is an address, even if the host name looks like a code.
    numbered = text[:1].isdigit()
    if _listed(words) >= 2 or _listed(pieces) >= (2 if numbered else 3):
        return True
    if re.fullmatch(r"\S*[.:]\S*", text):
        return False
    return numbered and bool(re.search(_ANY_WORD, " ".join(pieces)) or len(words) == CODE_WORDS)
