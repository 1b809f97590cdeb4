"""The flags that choose how things are shown."""

from argparse import Namespace

from p2p_chicago.ui.output import Display


def display_of(args: Namespace) -> Display:
    return Display(plain=args.plain, ascii=args.ascii)
