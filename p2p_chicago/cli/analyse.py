"""`chicago analyse`: the chances of winning through a past game, and what changed them most."""

import argparse
import shutil

from p2p_chicago.app.replay import load_replay
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.past_game import analyse_with_progress, conclude
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.analysis.review import analysis_in_words, analysis_json, analysis_lines
from p2p_chicago.ui.reports.write_json import write_json
from p2p_chicago.ui.terminal.output import on_terminal
from p2p_chicago.ui.wording.moves import Perspective

_NARROWEST = 30


def run(args: argparse.Namespace) -> int:
    replay = load_replay(Home.find(), args.file)
    display = display_of(args)
    perspective = Perspective.of(replay.you, replay.names)
    analysis = analyse_with_progress(replay.recap, args)
    if args.json:
        write_json(analysis_json(analysis, perspective))
    elif display.spoken:
        print(*analysis_in_words(analysis, perspective, with_better=True), sep="\n")
    else:
        width = max(shutil.get_terminal_size().columns, _NARROWEST)
        print(*analysis_lines(analysis, perspective, width, ascii=args.ascii, with_better=True), sep="\n")
    if on_terminal() and not args.json:
        flags = ["--spoken"] if args.spoken else ["--plain"] * args.plain
        command = " ".join(filter(None, ["chicago replay", args.file, *flags]))
        print(_("To see a move on the board, or play on from it: {command}", command=command))
    return conclude(replay.audit)
