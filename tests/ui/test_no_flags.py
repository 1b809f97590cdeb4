"""No message about reaching a friend cites a flag or a command to somebody in the menu."""

import ast
import re
from pathlib import Path

import p2p_chicago
from p2p_chicago.language import i18n
from p2p_chicago.net.routes.unreachable import SEE_DOCTOR
from p2p_chicago.ui.menu.no_flags import IN_THE_MENU, without_flags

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


def test_each_sentence_is_reworded_with_blanks_that_it_has():
    blanks = re.compile(r"\{\w+\}").findall
    for sentence in SENTENCES:
        reworded = without_flags(sentence)
        assert sentence.startswith(TYPED) or not CITES.search(reworded), "give it a row in no_flags.py"
        assert set(blanks(reworded)) <= set(blanks(sentence))


def test_each_row_is_needed():
    for start in IN_THE_MENU:
        assert any(each.startswith(start) and CITES.search(each) for each in SENTENCES), start


def test_the_rewording_is_translated_and_ends_with_the_menu():
    i18n.set_language("fr")
    with i18n.rewording(without_flags):
        assert "Diagnostic" in i18n.tr(SEE_DOCTOR)
    assert "chicago doctor" in i18n.tr(SEE_DOCTOR)
