"""Windows' classic console shows an empty box for what Consolas lacks. Consolas has Windows Glyph List 4."""

import ast

import pytest

from p2p_chicago.ui.terminal.output import in_ascii
from scripts.translations import CATALOGUES, SOURCE, messages

SIGNS = (
    "–—―‗‘’‚‛“”„†‡•…‰′″‹›‼‾⁄€№™⅛⅜⅝⅞←↑→↓↔↕↨∂∆∏∑−∕∙√∞∟∩∫≈≠≡≤≥⌂⌐⌠⌡"
    "─│┌┐└┘├┤┬┴┼═║╒╓╔╕╖╗╘╙╚╛╜╝╞╟╠╡╢╣╤╥╦╧╨╩╪╫╬▀▄█▌▐░▒▓■□▪▫▬▲►▼◄◊○●◘◙◦☺☻☼♀♂♠♣♥♦♪♫"
)
#: The list's Latin letters and its signs. It also has modern Greek and Cyrillic.
#: It leaves a few signs optional, such as ► ◄ ▀ ▐ ░. Those are all in code page 437, which Consolas covers.
WGL4 = {*map(chr, range(0x180)), *SIGNS}
#: These are looked for in what a player gives, and never shown.
ONLY_READ = {
    "fairplay/referee.py": "\ufffd",
    "language/ruleset_file.py": "\u202f\ufffd",
    "text.py": "\u058f\u200c\u200d\udc80\udcff\U0001f3f4\U000e0061\U000e007a\U000e007f",
    "ui/terminal/key_input.py": "\ud800\udbff",
    "ui/terminal/measure.py": "\u0300\u200d\ufe00\ufe0f\U0001f3fb\U0001f3ff\U000e0020\U000e007f",
    "ui/plain/keyboard.py": "\ufeff",
}


def shown_by(path):
    constants = (node.value for node in ast.walk(ast.parse(path.read_bytes())) if type(node) is ast.Constant)
    written = {char for value in constants if isinstance(value, str) for char in value}
    return written - set(ONLY_READ.get(path.relative_to(SOURCE).as_posix(), ""))


def test_the_source_shows_nothing_else():
    strays = {
        (str(path.relative_to(SOURCE)), char)
        for path in SOURCE.rglob("*.py")
        for char in shown_by(path) - WGL4
    }
    assert strays == set()


@pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*/*/*.po")), ids=lambda path: path.parts[-3])
def test_nor_does_a_catalogue(path):
    assert set("".join("".join(message.string) for message in messages(path))) - WGL4 == set()


def test_each_sign_that_is_drawn_has_a_stand_in_in_ascii():
    drawn = {char for path in (SOURCE / "ui/screen").rglob("*.py") for char in shown_by(path)}
    assert {sign for sign in drawn & set(SIGNS) if in_ascii(sign) == "?"} == set()
