"""JSON for scripts: one object a line, flushed."""

import json


def write_json(value: dict[str, object]) -> None:
    """Write one line, in ASCII, so that neither the locale nor a peer's text can upset whatever reads it."""
    print(json.dumps(value), flush=True)
