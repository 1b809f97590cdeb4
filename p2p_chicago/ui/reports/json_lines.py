"""JSON for scripts: one object a line, flushed."""

import json


def write_json(value: dict[str, object]) -> None:
    """In ASCII, so that neither the locale nor a peer's text can upset a terminal or a reader."""
    print(json.dumps(value), flush=True)
