"""Loading a game to look at it again."""

from contextlib import suppress

from msgspec import Struct

from p2p_chicago.app.files import Unverified, not_a_transcript, read_file, transcripts_named
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.fairplay.table import Table
from p2p_chicago.fairplay.transcript import NotATranscript
from p2p_chicago.rules import Recap, Son
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text, printable


class Replay(Struct, frozen=True):
    recap: Recap
    #: Safe to print.
    names: dict[Son, str]
    #: Whose side to show it from: the player who holds our key, or else Tony.
    you: Son


def load_replay(home: Home, name: str) -> Replay:
    """A game that verifies, finished or not. `name` is a path or the start of an id."""
    try:
        audit = Audit((path, read_file(path)) for path in transcripts_named(home, name))
    except NotATranscript as error:
        raise not_a_transcript(name, error) from None
    if audit.problem:
        text = Text(
            "{name} does not verify. Line {line}: {why}",
            name=name,
            line=audit.problem.line,
            why=audit.problem.text,
        )
        raise Unverified(text, audit.verdict)
    assert audit.referee is not None
    table = audit.referee.table
    if (recap := table.recap()) is None:
        raise BadInput(Text("{name} stops before the deal: there is nothing to show.", name=name))
    return Replay(recap, {son: printable(player) for son, player in table.names.items()}, _you(home, table))


def _you(home: Home, table: Table) -> Son:
    with suppress(StorageError):  # a damaged identity is no reason to refuse a replay
        key = home.own_key()
        return next((table.sons[seat] for seat in SEATS if table.offer.party(seat).key == key), "tony")
    return "tony"
