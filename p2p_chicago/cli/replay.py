import sys
from argparse import Namespace
from functools import partial

from msgspec.structs import replace

from p2p_chicago.app.replay import Replay, load_replay
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.past_game import analyse_with_progress, conclude
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.reports.write_json import write_json
from p2p_chicago.ui.terminal.output import on_terminal
from p2p_chicago.ui.wording.moves import Perspective


def run(args: Namespace) -> int:
    replay = load_replay(Home.find(), args.file)
    if args.html is not None:
        print(_write_page(replay, args), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        write_json({**replay.recap.as_json(), "names": replay.names})
    if args.json or args.html is not None:
        return conclude(replay.audit)
    from p2p_chicago.ui.launch import run_frontend
    from p2p_chicago.ui.menu.practice import play_on

    display = display_of(args)
    perspective = Perspective.of(replay.you, replay.names)
    run_frontend(
        display if on_terminal() else replace(display, plain=True),
        lambda frontend: frontend.replay(
            replay.recap, perspective, partial(play_on, frontend, Home.find()), replay.private_recap
        ),
    )
    return conclude(replay.audit)


def _write_page(replay: Replay, args: Namespace) -> str:
    from p2p_chicago.ui.web.save import check_replaceable, save_page, tell_saved

    # Check the output file first, so that an error about it comes before the slow analysis.
    check_replaceable(args.html)
    return tell_saved(save_page(replay, analyse_with_progress(replay.recap, args), args.html))
