"""The files that a command line names."""

# ruff: noqa: PTH110, PTH112, PTH123  (os.path never raises, whatever was typed)

import os
import sys

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.fairplay import transcript
from p2p_chicago.fairplay.audit import Audit, Verdict
from p2p_chicago.rules import PRESETS, STANDARD, Recap, Ruleset, Son
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text, decode_text, printable


class Unverified(ChicagoError):
    def __init__(self, text: Text, verdict: Verdict) -> None:
        super().__init__(text)
        self.verdict = verdict


def load_ruleset(name: str | None) -> Ruleset:
    from p2p_chicago.language import ruleset_file

    if name is None or name.lower() in PRESETS:
        return PRESETS[name.lower()] if name else STANDARD
    if name != "-" and not os.path.exists(name):
        if preset := ruleset_file.PRESET_WORDS.read(name):
            return PRESETS[preset]
        presets = ", ".join(map(ruleset_file.PRESET_WORDS.spell, PRESETS))
        raise BadInput(
            Text('"{name}" is neither a preset ({presets}) nor a file.', name=name, presets=presets)
        )
    data = read_file(name, ruleset_file.LARGEST_FILE)
    try:
        if len(data) > ruleset_file.LARGEST_FILE:
            raise BadInput(Text("It is far too large for house rules."))
        return ruleset_file.parse_ruleset(decode_text(data))
    except BadInput as error:
        raise BadInput(
            Text("Cannot use the house rules in {name}. {why}", name=name, why=error.text)
        ) from None


def transcripts_named(name: str) -> list[str]:
    """A path as it is; for a game's id, the path of each of our seats in it."""
    if name == "-" or os.path.exists(name):
        return [name]
    from p2p_chicago.storage.history import find_game

    return [str(game.journal.path) for game in find_game(Home.find(), name)] or [name]


def read_file(name: str, most: int = transcript.LARGEST_FILE) -> bytes:
    """At most one byte more than `most`, so that a huge file costs nothing."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(most + 1)
        with open(name, "rb") as file:
            return file.read(most + 1)
    except (FileNotFoundError, ValueError):
        text = Text("{name}: there is no such file or game. `chicago games` lists yours.", name=name)
    except OSError as error:
        text = Text("{name} cannot be read: {why}.", name=name, why=error.strerror)
        if os.path.isdir(name):
            text = Text("{name} is a folder. Name a file in it.", name=name)
    raise BadInput(text)


def not_a_transcript(name: str, error: transcript.NotATranscript) -> BadInput:
    return BadInput(Text("{name} is not a transcript. {why}", name=name, why=error.text))


def load_recap(name: str) -> tuple[Recap, dict[Son, str]]:
    """A game that verifies, finished or not, and who played it."""
    try:
        audit = Audit((path, read_file(path)) for path in transcripts_named(name))
    except transcript.NotATranscript as error:
        raise not_a_transcript(name, error) from None
    if audit.problem:
        text = Text(
            "{name} does not verify. Line {line}: {why}",
            name=name,
            line=audit.problem.line,
            why=audit.problem.text,
        )
        raise Unverified(text, audit.verdict)
    assert audit.referee is not None
    table = audit.referee.table
    if (recap := table.recap()) is None:
        raise BadInput(Text("{name} stops before the deal: there is nothing to show.", name=name))
    return recap, {son: printable(player) for son, player in table.names.items()}
