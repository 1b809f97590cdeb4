"""`chicago` in a pseudo-terminal, with what Windows' consoles do and Wine's does not.

python -m tests.ui.windows_console ARGUMENTS    the clipboard is the file that CLIPBOARD names
"""

import os
from pathlib import Path

import pyperclip
from prompt_toolkit.output import vt100

from p2p_chicago.__main__ import launch


def one_column_too_few(descriptor):
    columns, rows = os.get_terminal_size(descriptor)
    return rows, columns - 1


if __name__ == "__main__":
    vt100._get_size = one_column_too_few
    clipboard = Path(os.environ["CLIPBOARD"])
    pyperclip.copy = clipboard.write_text
    pyperclip.paste = clipboard.read_text
    launch()
