import sys
from argparse import Namespace

from p2p_chicago.app.drop import drop_game, game_to_drop, holds_our_resignation, needs_agreement
from p2p_chicago.cli import exits
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import one_seat_each, past_games
from p2p_chicago.text import Text, printable
from p2p_chicago.ui.reports import games
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    home = Home.find()
    if args.drop is not None:
        return _drop(home, args)
    past = one_seat_each([game for game in past_games(home) if not game.never_began])
    if args.json:
        for game in past:
            write_json(games.as_json(game))
    else:
        print(*games.listing(past), sep="\n")
    return 0


def _drop(home: Home, args: Namespace) -> int:
    from p2p_chicago.cli.confirm import confirm

    game = game_to_drop(home, args.drop)
    name = printable(game.summary.opponent)
    if holds_our_resignation(home, game):
        if args.json:
            write_json(games.as_json(game))
        else:
            print(_("You resigned this game, so it is over. {name} is told when you next meet.", name=name))
        return 0
    if not args.yes and not sys.stdin.isatty():
        raise BadInput(Text("To drop a game with no terminal, add --yes."))
    warning = _("It can never be played on. Its transcript and its outcome, if it has one, are kept.")
    asked = _(
        "{name} is asked to call it off when you next meet. On a no, you carry on or resign.", name=name
    )
    is_an_offer = needs_agreement(game)
    if not (
        args.yes or confirm([games.describe(game), asked if is_an_offer else warning], _("Drop this game?"))
    ):
        print(_("The game is kept."), file=sys.stderr)
        return exits.FAILED
    dropped = drop_game(home, game.id)
    if args.json:
        write_json(games.as_json(dropped))
    else:
        print(_("Game {game} is dropped. Its transcript: {path}", game=game.id[:8], path=game.journal.path))
        if is_an_offer:
            print(asked)
    return 0
