"""`chicago replay`."""

import sys
from argparse import Namespace
from functools import partial

from msgspec.structs import replace

from p2p_chicago.app.files import readers_key
from p2p_chicago.app.replay import Replay, load_replay
from p2p_chicago.cli import exits
from p2p_chicago.cli.display import display_of
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.reports.json_lines import write_json
from p2p_chicago.ui.reports.verdicts import after_showing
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
    from p2p_chicago.cli.analyse import analyse_with_progress
    from p2p_chicago.ui.web.save import check_replaceable, save_page

    check_replaceable(args.html)  # before the wait
    return save_page(replay, analyse_with_progress(replay.recap, args), args.html)


def conclude(audit: Audit) -> int:
    """Say what the moves did not show. A bad file keeps its verdict's status, though it was shown."""
    sys.stdout.flush()
    for line in after_showing(audit, readers_key(Home.find())):
        print(line, file=sys.stderr)
    return exits.FOR_VERDICT[audit.verdict] if audit.problem else 0
