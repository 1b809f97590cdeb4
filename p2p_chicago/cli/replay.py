"""`chicago replay`."""

from argparse import Namespace

from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.cli.display import display_of
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.reports.json_lines import write_json
from p2p_chicago.ui.wording.moves import Perspective


def run(args: Namespace) -> int:
    replay = load_replay(Home.find(), args.file)
    if args.json:
        write_json({**replay.recap.as_json(), "names": replay.names})
        return 0
    from p2p_chicago.ui.launch import run_frontend

    display = replace(display_of(args), plain=args.plain or not on_terminal())
    perspective = Perspective.of(replay.you, replay.names)
    run_frontend(display, lambda frontend: frontend.replay(replay.recap, perspective))
    return 0
