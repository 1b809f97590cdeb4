import re
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from p2p_chicago.app.files import not_a_transcript, read_file, readers_key, transcripts_named
from p2p_chicago.cli import exits
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.transcript import NotATranscript
from p2p_chicago.fairplay.verifier import Audit, Verdict, game_of
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text, excerpt
from p2p_chicago.ui.reports import verdicts
from p2p_chicago.ui.reports.progress import ProgressBar
from p2p_chicago.ui.reports.write_json import write_json

#: With more games than this, `verify` prints one line a game, unless that game has a problem.
MOST_IN_FULL = 3


def run(args: Namespace) -> int:
    expected = [_fingerprint(text) for text in args.expect]
    files = _FilesByGame(args.files)
    status = 0
    unexpected = False
    tally: Counter[Verdict] = Counter()
    with ProgressBar(len(files.games), args.ascii) as bar:
        for audit in files.audits():
            absent = [wanted for wanted in expected if wanted not in audit.signers()]
            bar.clear()
            if args.json:
                write_json(verdicts.as_json(audit))
                for text in verdicts.tell_passed_over(audit):
                    print(text, file=sys.stderr)
            elif len(files.games) > MOST_IN_FULL and not (audit.problem or audit.passed_over or audit.pages):
                print(verdicts.headline(audit))
            else:
                own_key = readers_key(Home.find()) if audit.verdict == "cheated" else None
                print(*([""] if tally else []), *verdicts.in_full(audit, own_key), sep="\n")
            for wanted in absent:
                text = _("{file}: the key {key} did not play.", file=audit.sources[0], key=wanted)
                print(text, file=sys.stderr)
            tally[audit.verdict] += 1
            status = max(status, exits.FOR_VERDICT[audit.verdict])
            unexpected |= bool(absent and audit.referee)
            bar.advance()
    if tally.total() > 1 and not args.json:
        print("", verdicts.totals(tally), sep="\n")
    return exits.FAILED if unexpected else max(status, exits.WRONG_CALL if files.refused else 0)


class _FilesByGame:
    """Groups transcript files by game. Each file is read again when verified, so that few are in memory."""

    def __init__(self, names: list[str]) -> None:
        self.games: dict[str, list[str]] = {}
        self.refused = False
        self._piped: dict[str, bytes] = {}
        home = Home.find()
        for name in dict.fromkeys(names):
            try:
                for path in transcripts_named(home, name):
                    self._add(path)
            except BadInput as error:
                self._refuse(name, error)

    def audits(self) -> Iterator[Audit]:
        for paths in self.games.values():
            try:
                audit = Audit((path, self._piped.get(path) or read_file(path)) for path in paths)
            except BadInput as error:  # The file has changed or gone since we first read it.
                self._refuse(paths[0], error)
            else:
                yield audit

    def _add(self, path: str) -> None:
        data = read_file(path)
        self.games.setdefault(game_of(data) or f"/{path}", []).append(path)
        if path == "-" or not Path(path).is_file():
            self._piped[path] = data

    def _refuse(self, name: str, error: BadInput) -> None:
        self.refused = True
        error = not_a_transcript(name, error) if isinstance(error, NotATranscript) else error
        print(tr(error.text), file=sys.stderr)


def _fingerprint(text: str) -> str:
    digits = re.sub(r"[\s:-]", "", text).lower()
    if not re.fullmatch("[0-9a-f]{32}", digits):
        raise BadInput(
            Text(
                '"{text}" is not a fingerprint. Give all 32 digits, as `chicago whoami` shows them.',
                text=excerpt(text),
            )
        )
    return digits
