"""`chicago` in a pseudo-terminal, with what Windows' consoles do and Wine's does not.

python -m tests.ui.windows_console ARGUMENTS    the clipboard is the file that CLIPBOARD names

With LEGACY_MOUSE set, clicks come as they do from a console without escape sequences.
"""

import os
import re
from pathlib import Path

import pyperclip
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import vt100

from p2p_chicago.__main__ import launch


def one_column_too_few(descriptor):
    columns, rows = os.get_terminal_size(descriptor)
    return rows, columns - 1


def as_legacy_click(key):
    if report := re.fullmatch(r"\x1b\[<0;(\d+);(\d+)M", key.data):
        return KeyPress(Keys.WindowsMouseEvent, f"LEFT;MOUSE_DOWN;{int(report[1]) - 1};{int(report[2]) - 1}")
    return key


if __name__ == "__main__":
    if "LEGACY_MOUSE" in os.environ:
        read_keys = Vt100Input.read_keys
        Vt100Input.read_keys = lambda self: list(map(as_legacy_click, read_keys(self)))
    vt100._get_size = one_column_too_few
    clipboard = Path(os.environ["CLIPBOARD"])
    pyperclip.copy = clipboard.write_text
    pyperclip.paste = clipboard.read_text
    launch()
