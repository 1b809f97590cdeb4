"""Write `protocol/transcript.schema.json` and `protocol/vectors/` from the code and `tests/scenarios.py`.

Run it from the checkout's root: python -m tests.vectors
"""

import json
import re
import shutil
from pathlib import Path

import msgspec

from p2p_chicago.fairplay.records import Record
from p2p_chicago.fairplay.report import report_of
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.session.messages import Message
from tests.scenarios import SCENARIOS, no_transcripts

PROTOCOL = Path(__file__).resolve().parent.parent / "protocol"
EXPECTED = ("verdict", "game", "entries", "winner", "money", "next", "cheat", "outcome")


def pretty(value):
    return (json.dumps(value, indent=2) + "\n").encode()


def schema(title, kind):
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    # The schemas name an action by its tag alone.
    return re.sub(rb"\b(Discard|Move|Resign)Action\b", rb"\1", pretty(header | msgspec.json.schema(kind)))


def generated():
    """Each file's bytes, by its path under `protocol/`."""
    files = {
        "transcript.schema.json": schema("One record of a p2p-chicago transcript", Record),
        "messages.schema.json": schema("One message between two p2p-chicago players", Message),
    }
    index = []
    for name, build in SCENARIOS.items():
        case = build()
        suffixes = [""] if len(case.copies) == 1 else ["-a", "-b"]
        paths = [f"{name}{suffix}.{case.extension}" for suffix in suffixes]
        copies = dict(zip(paths, case.copies, strict=True))
        files |= {f"vectors/{path}": data for path, data in copies.items()}
        report = report_of(Audit(copies.items()))
        expected = {field: report.get(field) for field in EXPECTED} | {"line": case.line}
        index.append({"name": name, "scenario": build.__doc__, "files": list(copies), "expected": expected})
    files |= {f"vectors/no-transcript/{name}": data for name, data in no_transcripts().items()}
    return files | {"vectors/index.json": pretty(index)}


if __name__ == "__main__":
    files = generated()
    shutil.rmtree(PROTOCOL / "vectors", ignore_errors=True)
    (PROTOCOL / "vectors" / "no-transcript").mkdir(parents=True)
    for path, data in files.items():
        (PROTOCOL / path).write_bytes(data)
