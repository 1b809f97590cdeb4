"""Putting an unfinished game away for good."""

from msgspec.structs import replace

from p2p_chicago.errors import BadInput
from p2p_chicago.storage.game_meta import OwnOutcome
from p2p_chicago.storage.history import PastGame, find_game, named_game, one_seat_each
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text


def game_to_drop(home: Home, start: str) -> PastGame:
    seats = named_game(home, start)
    if not any(seat.left_to_do for seat in seats):
        raise BadInput(
            Text("Game {game} is over, or dropped already: there is nothing to drop.", game=seats[0].id[:8])
        )
    return one_seat_each(seats)[0]


def holds_our_resignation(home: Home, game: PastGame) -> bool:
    """Dropping such a game would keep the result from the friend for good."""
    resigned = game.summary.outcome == OwnOutcome("opponent", "resignation")
    return resigned and game.summary.opponent_key in home.known_players()


def drop_game(home: Home, game: str) -> PastGame:
    """Every seat that this folder holds in it, the computer's included. The transcripts stay."""
    for folder in (home, *map(Home, sorted(home.folder.glob("computer/*")))):
        for seat in find_game(folder, game):
            if seat.left_to_do:
                _drop(seat)
    return one_seat_each(find_game(home, game))[0]


def _drop(seat: PastGame) -> None:
    seat.journal.lock()
    try:
        seat.journal.finish(replace(seat.summary, turn=None), dropped=True, last_played=seat.when)
        seat.journal.forget_secret()
    finally:
        seat.journal.unlock()
