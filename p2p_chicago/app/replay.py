"""Loading a game to look at it again."""

from contextlib import suppress

from msgspec import Struct

from p2p_chicago.app.files import Unverified, not_a_transcript, read_file, readers_key, transcripts_named
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.outcome import with_result
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import Signer
from p2p_chicago.fairplay.transcript import NotATranscript
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.rules import Recap, Son
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.journal import Journal
from p2p_chicago.text import Text, printable


class Replay(Struct, frozen=True):
    recap: Recap
    #: The players' names, already made safe to print.
    names: dict[Son, str]
    #: Whose side to show it from: the player who holds our key, or else Tony.
    you: Son
    #: The verdict on the file. If it found a problem, `recap` holds only the valid part.
    audit: Audit
    #: `recap` with our own hidden cards too, if we still hold the game's secret. It must never be shared.
    private_recap: Recap


def load_replay(home: Home, name: str | None) -> Replay:
    """Load a game up to its first invalid line.

    `name` is a path, the start of a game's id, or None for the latest game.
    """
    name = _latest(home) if name is None else name
    try:
        audit = Audit((path, read_file(path)) for path in transcripts_named(home, name))
    except NotATranscript as error:
        raise not_a_transcript(name, error) from None
    referee = audit.referee
    if referee and (moves := referee.ledger.recap()):
        return Replay(
            recap=with_result(moves, referee),
            names={son: printable(player) for son, player in referee.ledger.names.items()},
            you=_you(home, referee.ledger),
            audit=audit,
            private_recap=with_result(_with_own_cards(home, audit) or moves, referee),
        )
    if audit.problem:
        text = Text(
            "{name} does not verify. Line {line}: {why}",
            name=name,
            line=audit.problem.line,
            why=audit.problem.text,
        )
        raise Unverified(text, audit.verdict)
    raise BadInput(Text("{name} stops before the deal: there is nothing to show.", name=name))


def _latest(home: Home) -> str:
    for game in past_games(home):
        if game.summary.accepted:  # An offer that no guest accepted has nothing to replay.
            return game.id
    raise BadInput(Text("No games yet. Start one with chicago play, host or join."))


def _you(home: Home, ledger: Ledger) -> Son:
    key = readers_key(home)
    return next((ledger.sons[seat] for seat in SEATS if ledger.offer.party(seat).key == key), "tony")


def _with_own_cards(home: Home, audit: Audit) -> Recap | None:
    referee = audit.referee
    key = readers_key(home)
    assert referee is not None
    for seat in SEATS:
        with suppress(StorageError):
            if referee.ledger.offer.party(seat).key == key and (
                raw := Journal(home, referee.ledger.game, seat).secret()
            ):
                signer = Signer(home.identity(), seat, Secret(raw), referee)
                return signer.recap() if signer.has_secret() else None
    return None
