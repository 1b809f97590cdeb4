"""The flags that choose how things are shown."""

from argparse import Namespace
from contextlib import suppress

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.output import NO_CONSOLE, Display, in_git_bash, on_terminal


def display_of(args: Namespace) -> Display:
    spoken = args.spoken
    if spoken is None:
        with suppress(ChicagoError):  # A damaged settings file is reported by the commands that need it.
            spoken = Home.find().settings().spoken
    return Display(plain=args.plain or bool(spoken), spoken=bool(spoken), ascii=args.ascii)


def interactive_display(args: Namespace) -> Display:
    """The display for a command that needs a person at the terminal."""
    display = display_of(args)
    if not (display.plain or on_terminal()):
        raise BadInput(
            NO_CONSOLE if in_git_bash() else Text("This needs a terminal. Without one, add --plain.")
        )
    return display
