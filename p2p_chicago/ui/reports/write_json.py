"""JSON for scripts: one object a line, flushed."""

import json


def write_json(value: dict[str, object]) -> None:
    """Print `value` on one line, escaped to ASCII, so that any script can read it whatever the encoding."""
    print(json.dumps(value), flush=True)
