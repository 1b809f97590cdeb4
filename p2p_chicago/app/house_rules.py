"""The ruleset that a preset's name or a file stands for."""

import os

from p2p_chicago.app.files import read_file
from p2p_chicago.errors import BadInput
from p2p_chicago.language import ruleset_file
from p2p_chicago.paths import typed_path
from p2p_chicago.rules import PRESETS, STANDARD, Ruleset
from p2p_chicago.text import Text, decode_text


def load_ruleset(name: str | None) -> Ruleset:
    if name is None or name.lower() in PRESETS:
        return PRESETS[name.lower()] if name else STANDARD
    name = typed_path(name)  # A path from the settings has had no shell to expand its `~`.
    if name != "-" and not os.path.exists(name):  # noqa: PTH110  (`Path.exists` can raise)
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
