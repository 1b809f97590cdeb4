"""Dropping an unfinished game. Against a friend, dropping is an offer to call the game off."""

from p2p_chicago.errors import BadInput
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import OwnOutcome
from p2p_chicago.storage.history import PastGame, find_game, named_game, one_seat_each
from p2p_chicago.text import Text


def game_to_drop(home: Home, start: str) -> PastGame:
    seats = named_game(home, start)
    if not any(seat.left_to_do for seat in seats):
        raise BadInput(
            Text("Game {game} is over, or dropped already: there is nothing to drop.", game=seats[0].id[:8])
        )
    return one_seat_each(seats)[0]


def holds_our_resignation(home: Home, game: PastGame) -> bool:
    """Whether we have resigned `game` against a friend.

    If it were dropped, the friend might never receive the resignation.
    """
    resigned = game.summary.outcome == OwnOutcome("opponent", "resignation")
    return resigned and game.summary.opponent_key in home.known_players()


def needs_agreement(game: PastGame) -> bool:
    """Whether the opponent must agree before `game` is dropped.

    A game against oneself or the computer, an offer that nobody took and an unreadable file need no
    agreement.
    """
    info = game.journal.readable_meta().resume_info
    against_computer = info is not None and info.command == "play"
    return game.unfinished and game.summary.accepted and not (game.summary.against_self or against_computer)


def drop_game(home: Home, game: str) -> PastGame:
    """Drop the game for each side stored on this machine, the computer's included. The transcripts stay."""
    seats = [
        seat
        for folder in (home, *map(Home, sorted(home.folder.glob("computer/*"))))
        for seat in find_game(folder, game)
    ]
    for seat in seats:
        if seat.left_to_do:
            seat.journal.drop(seat.when)
            if len(seats) > 1:  # Both sides are ours, so no opponent can ask to go on, and the secret can go.
                seat.journal.forget_secret()
    return one_seat_each(find_game(home, game))[0]
