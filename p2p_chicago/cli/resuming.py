"""Which seat `chicago resume` takes up."""

from argparse import Namespace

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.session.match import Match
from p2p_chicago.storage.history import find_game, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Journal, ResumeInfo, SeatTaken
from p2p_chicago.text import Text, excerpt


class OpenSeat(Struct, frozen=True):
    journal: Journal
    way: ResumeInfo | None


def seats_to_resume(home: Home, args: Namespace) -> list[OpenSeat]:
    """The seats of the game named, or else of the latest. A practice game has two."""
    games = find_game(home, args.game) if args.game else past_games(home)
    if args.game and not games:
        raise BadInput(
            Text('You have no game "{game}". `chicago games` lists them.', game=excerpt(args.game))
        )
    # A damaged journal stays in the running, so that the player is told what is wrong with it.
    left = [game for game in games if game.resumable or game.summary.result == "damaged"]
    if args.game and not left:
        raise BadInput(
            Text("That game is over. See it again with: chicago replay {game}", game=games[0].id[:8])
        )
    if not left:
        raise BadInput(Text("There is no unfinished game. Start one with chicago play, host or join."))
    latest = next((game for game in left if game.summary.result in ("unfinished", "damaged")), left[0])
    seats = [OpenSeat(game.journal, game.journal.label().way) for game in left if game.id == latest.id]
    wanted = "join" if args.address else "host"
    return sorted(seats, key=lambda seat: not (seat.way and seat.way.command == wanted))


def take_seat(seats: list[OpenSeat], identity: Identity) -> tuple[Match, ResumeInfo | None]:
    """The first that no other terminal holds."""
    for seat in seats[:-1]:
        try:
            return Match.resume(seat.journal, identity), seat.way
        except SeatTaken:
            continue
    return Match.resume(seats[-1].journal, identity), seats[-1].way
