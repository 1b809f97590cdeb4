"""Somebody in the menu has no command line, so a sentence that they can meet is whole without its flags."""

import ast
import re
from pathlib import Path

import p2p_chicago

SOURCE = Path(p2p_chicago.__file__).parent
CITES = re.compile(r"--[a-z]|chicago [a-z]")
#: These answer what was typed on a command line.
TYPED = ("--port takes", "'{bind}' is not", "The router cannot reach the address in --bind")
TYPED += ("That game is over", "There is no unfinished game", "No games yet", "This is a pipe")
SENTENCES = [
    node.args[0].value
    for path in (*SOURCE.glob("net/**/*.py"), *SOURCE.glob("app/*.py"), SOURCE / "ui/reports/doctor.py")
    if path.name != "files.py"
    for node in ast.walk(ast.parse(path.read_bytes()))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Text", "_")
    if isinstance(node.args[0], ast.Constant)
]


def test_a_flag_or_a_command_is_cited_only_in_brackets():
    citing = [each for each in SENTENCES if CITES.search(each) and not each.startswith(TYPED)]
    assert citing
    assert [each for each in citing if CITES.search(re.sub(r"\(.*?\)", "", each))] == []
