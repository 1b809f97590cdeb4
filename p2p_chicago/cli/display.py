"""The flags that choose how things are shown."""

from argparse import Namespace
from contextlib import suppress

from p2p_chicago.errors import ChicagoError
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.output import Display


def display_of(args: Namespace) -> Display:
    spoken = args.spoken
    if spoken is None:
        with suppress(ChicagoError):  # the commands that need the settings report them as damaged
            spoken = Home.find().settings().spoken
    return Display(plain=args.plain or bool(spoken), spoken=bool(spoken), ascii=args.ascii)
