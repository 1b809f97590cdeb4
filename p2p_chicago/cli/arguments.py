"""Every command and flag."""

import argparse
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NoReturn

from p2p_chicago import __version__
from p2p_chicago.cli import exits
from p2p_chicago.language.i18n import LANGUAGES, _, translate
from p2p_chicago.paths import typed_path
from p2p_chicago.text import Text, excerpt, printable
from p2p_chicago.ui.terminal.output import print_exactly

#: argparse's own messages, listed here so that scripts/translations.py finds them for translation.
_ARGPARSE = (
    Text("usage: "),
    Text("options"),
    Text("%(heading)s:"),
    Text("positional arguments"),
    Text("show this help message and exit"),
    Text("argument %(argument_name)s: %(message)s"),
    Text("the following arguments are required: %s"),
    Text("expected one argument"),
    Text("invalid choice: %(value)r (choose from %(choices)s)"),
    Text("ignored explicit argument %r"),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        advice = _("See: {command} --help", command=self.prog)
        self.exit(exits.WRONG_CALL, f"{self.prog}: {printable(excerpt(message, 300))}\n{advice}\n")


class _MainParser(_Parser):
    def format_help(self) -> str:
        """Append the example to the help. As an argparse epilog, its lines would be run together."""
        steps = {
            "chicago host": _("you: it shows what to send to your friend"),
            "chicago join " + _("ADDRESS"): _("your friend, with what you sent"),
            "chicago verify " + _("FILE"): _("anybody, afterwards: was the game fair?"),
        }
        room = max(map(len, steps))
        example = "".join(f"  {command:{room}}  {who}\n" for command, who in steps.items())
        return "\n".join([super().format_help(), _("example:"), example])


def language_in(argv: Sequence[str]) -> str | None:
    """Find `--lang` ahead of the other arguments, since the help is translated before they are parsed."""
    words = [part for word in argv for part in word.split("=", 1)]
    return next((after for flag, after in pairwise(words) if flag == "--lang" and after in LANGUAGES), None)


def parse(argv: Sequence[str], *, ascii: bool = False) -> argparse.Namespace:
    """Parse the command line. `ascii` says that the output can show only ASCII, whatever the flags say."""
    parser, commands = build_parsers(only=argv[0] if argv else None)
    args, strays = parser.parse_known_args(argv)
    if strays:  # Left to itself, argparse would point to `chicago --help`, not to this command's help.
        commands.get(args.command, parser).error(_("unrecognized arguments: {words}", words=" ".join(strays)))
    return argparse.Namespace(**{**_DEFAULTS, "ascii": ascii, **vars(args)})


def build_parsers(only: str | None = None) -> tuple[_Parser, dict[str, _Parser]]:
    """Build the parser of `chicago`, and one for each command.

    If `only` names a command, the other commands are skipped, so that the program starts faster.
    """
    # argparse is translated by replacing its `_` function, which some Python versions call with None.
    vars(argparse)["_"] = lambda text: text and translate(text)
    parser = _MainParser(
        prog="chicago",
        allow_abbrev=False,
        description=_("Tony & Tino with a friend, with no account and no need to trust them."),
        epilog=_("With no command, a menu opens. An unofficial implementation of Bruno Cathala's game."),
    )
    _everywhere(parser)
    _plain(parser)
    _listening(parser)
    commands = parser.add_subparsers(dest="command", metavar=_("COMMAND"), parser_class=_Parser)
    known = _commands()
    for name in [only] if only in known else known:
        summary, declare = known[name]
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        declare(command)
        _everywhere(command)
    _list_in_groups(parser, commands._choices_actions)
    return parser, commands.choices


def _list_in_groups(parser: argparse.ArgumentParser, rows: Sequence[argparse.Action]) -> None:
    """List the commands under headings in the help, ahead of the options.

    This uses argparse's private attributes, because argparse has no public way to do either.
    """
    groups = []
    for title, commands in _groups().items():
        group = parser.add_argument_group(title)
        group._group_actions = [row for row in rows if row.dest in commands]
        groups.append(group)
    parser._action_groups = [*groups, parser._optionals]


#: Default values for flags that shared code reads, even under a command that lacks the flag.
_DEFAULTS = {
    **dict.fromkeys(("lang", "log", "name", "transcript", "bot", "rules", "proxy", "bind", "port", "delay")),
    "spoken": None,
    **dict.fromkeys(("plain", "json", "yes"), False),
}


#: A command's one-line help, and the function that adds its arguments to a parser.
_Command = tuple[str, Callable[[argparse.ArgumentParser], None]]


def _commands() -> dict[str, _Command]:
    return {name: command for group in _groups().values() for name, command in group.items()}


def _groups() -> dict[str, dict[str, _Command]]:
    return {
        _("play a friend, and check the game"): {
            "host": (_("wait for a friend, and show the code or the line to give them"), _host),
            "join": (_("join a friend's table"), _join),
            "verify": (_("check transcripts, offline"), _verify),
        },
        _("play again"): {
            "meet": (_("play a friend again, with no code"), _meet),
            "resume": (_("carry on an unfinished game"), _resume),
            "friends": (_("list those you have played, with the score and any game waiting"), _friends),
        },
        _("on your own"): {
            "learn": (_("learn to play, in five minutes"), _plain),
            "rules": (_("explain the game"), _plain),
            "play": (_("play against the computer"), _play),
            "puzzle": (_("find the one move that works"), _puzzle),
        },
        _("past games"): {
            "games": (_("list your games, and the score against each opponent"), _games),
            "replay": (_("step through a game, hands shown"), _replay),
            "analyse": (_("say why a game was won: the mistakes, and the luck"), _game_file),
        },
        _("tools"): {
            "doctor": (_("find out whether this computer and its network can play"), _doctor),
            "whoami": (_("show your name and fingerprint"), _whoami),
            "completion": (_("print a script that lets your shell complete with Tab"), _completion),
            "demo": (_("watch two bots play over loopback TCP, and verify their game"), _demo),
            "arena": (_("measure two bots against each other"), _arena),
        },
    }


def _everywhere(parser: argparse.ArgumentParser) -> None:
    # With SUPPRESS, a flag typed before the command's name is not overwritten by the command's default.
    unset = argparse.SUPPRESS
    parser.add_argument(
        "--lang",
        choices=LANGUAGES,
        default=unset,
        help=_("language (default: the one chosen in the menu, or else the system's)"),
    )
    parser.add_argument("--ascii", action="store_true", default=unset, help=_("use ASCII characters only"))
    parser.add_argument(
        "--log",
        type=_path,
        metavar=_("FILE"),
        default=unset,
        help=_("record what happens, to send when something fails"),
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"p2p-chicago {__version__}",
        help=_("show the version and exit"),
    )


def _plain(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plain",
        action="store_true",
        default=argparse.SUPPRESS,
        help=_("line by line, for simple terminals and pipes"),
    )
    parser.add_argument(
        "--spoken",
        action=argparse.BooleanOptionalAction,
        default=argparse.SUPPRESS,
        help=_("words only, for screen readers"),
    )


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=_("write JSON, one object a line"))


def _name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", metavar=_("NAME"), help=_("shown to the opponent, and remembered"))


def _rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules", type=_path, metavar=_("RULES"), help=_("house rules: default, short, or a TOML file")
    )


def _watching(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--transcript", type=_path, metavar=_("FILE"), help=_("also write the transcript there")
    )
    parser.add_argument(
        "--delay", type=_seconds, metavar=_("SECONDS"), help=_("pause before each of a bot's moves")
    )


def _listening(parser: argparse._ActionsContainer) -> None:
    unset = argparse.SUPPRESS
    parser.add_argument("--port", type=_whole(0, 65535), default=unset, help=_("default 7420; 0 for any"))
    parser.add_argument("--bind", metavar=_("ADDRESS"), default=unset, help=_("listen on this address only"))


def _seat(parser: argparse.ArgumentParser) -> None:
    _name(parser)
    _watching(parser)
    parser.add_argument(
        "--bot",
        type=_level,
        metavar=_("LEVEL"),
        help=_("the computer plays your seat: 1 to 10, easy, normal, boss, random or exec:COMMAND"),
    )
    parser.add_argument(
        "--yes", action="store_true", help=_("say yes to every question, such as the check phrase")
    )
    _plain(parser)
    parser.add_argument("--json", action="store_true", help=_("with --bot: write JSON, one object a line"))


def _proxy(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--proxy", metavar="URL", help=_("connect through this socks5:// or http:// proxy only")
    )


def _direct(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--direct",
        action=argparse.BooleanOptionalAction,
        help=_("--no-direct keeps to a relay, and your address from the opponent"),
    )


def _mailbox(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--mailbox", metavar="URL", help=_("your own server for codes; no public one is then contacted")
    )


def _play(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "level",
        type=_level,
        nargs="?",
        default="easy",
        metavar=_("LEVEL"),
        help=_("1 to 10, easy (1, the default), normal (5), boss (9), random or exec:COMMAND"),
    )
    _rules(parser)
    _seat(parser)


def _puzzle(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", nargs="?", metavar="N", help=_("which one (default: the first unsolved)"))
    _plain(parser)
    _json(parser)


def _host(parser: argparse.ArgumentParser) -> None:
    _rules(parser)
    _seat(parser)
    routes = parser.add_argument_group(_("network (direct only, unless asked for here or in the settings)"))
    _listening(routes)
    switch = argparse.BooleanOptionalAction
    routes.add_argument(
        "--internet", action=switch, help=_("get a short code, with the help of public servers")
    )
    _mailbox(routes)
    routes.add_argument(
        "--advertise", metavar=_("HOST:PORT"), help=_("put this public address in the invite")
    )
    routes.add_argument(
        "--relay", metavar=_("HOST:PORT"), help=_("wait at this relay alone; a wss:// address will do")
    )
    routes.add_argument("--lan", action=switch, help=_("announce the table on the local network"))
    routes.add_argument("--upnp", action=switch, help=_("ask the router to forward the port"))
    _direct(routes)
    _proxy(routes)


def _join(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address",
        nargs="*",
        metavar=_("ADDRESS"),
        help=_("a code, an invite, or HOST[:PORT]; none to look on the local network"),
    )
    _seat(parser)
    routes = parser.add_argument_group(_("network"))
    _mailbox(routes)
    _direct(routes)
    _proxy(routes)


def _resume(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", nargs="?", metavar=_("GAME"), help=_("an id from `chicago games` (default: the latest)")
    )
    _route_changes(parser)


def _meet(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "friend", nargs="+", metavar=_("NAME"), help=_("a name or a fingerprint from `chicago friends`")
    )
    _route_changes(parser)


def _route_changes(parser: argparse.ArgumentParser) -> None:
    _seat(parser)
    routes = parser.add_argument_group(_("network"))
    routes.add_argument("--address", metavar=_("ADDRESS"), help=_("the host's new address or invite"))
    routes.add_argument(
        "--internet", action="store_true", default=None, help=_("both of you: meet at the public relays")
    )
    routes.add_argument("--relay", metavar=_("HOST:PORT"), help=_("both of you: meet at this relay"))
    _listening(routes)
    _mailbox(routes)
    _direct(routes)
    _proxy(routes)


def _games(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--drop", metavar=_("GAME"), help=_("offer to call off an unfinished game"))
    parser.add_argument("--yes", action="store_true", help=_("with --drop: do not ask"))
    _json(parser)


def _friends(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--forget", metavar=_("NAME"), help=_("make this friend a stranger again"))
    _json(parser)


def _game_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=_path,
        metavar=_("FILE"),
        help=_("a transcript, or an id from `chicago games` (default: the latest)"),
    )
    _json(parser)
    _plain(parser)


def _replay(parser: argparse.ArgumentParser) -> None:
    _game_file(parser)
    parser.add_argument(
        "--html", type=_path, metavar=_("FILE"), help=_("write the game as one web page, to show a friend")
    )


def _verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=_path,
        metavar=_("FILE"),
        help=_("transcripts, ids from `chicago games`, or - for standard input"),
    )
    parser.add_argument(
        "--expect",
        action="append",
        default=[],
        metavar=_("FINGERPRINT"),
        help=_("fail unless this key played"),
    )
    _json(parser)


def _demo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bot", type=_level, default="normal", metavar=_("LEVEL"), help=_("the level of both bots")
    )
    _rules(parser)
    _watching(parser)
    _json(parser)


def _arena(parser: argparse.ArgumentParser) -> None:
    for side in "ab":
        parser.add_argument(
            side,
            type=_level,
            metavar=side.upper(),
            help=_("1 to 10, easy, normal, boss, random or exec:COMMAND"),
        )
    parser.add_argument(
        "--games", type=_whole(1, 10**7), default=100, metavar="N", help=_("how many (default 100)")
    )
    parser.add_argument(
        "--seed", type=_whole(0, 2**63), default=0, metavar="N", help=_("picks the deals (default 0)")
    )
    parser.add_argument(
        "--jobs", type=_whole(1, 1024), metavar="N", help=_("games at once (default: all cores)")
    )
    _rules(parser)
    _json(parser)


def _doctor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--internet", action="store_true", default=None, help=_("also try the public servers")
    )
    parser.add_argument("--mailbox", metavar="URL", help=_("also try your own server for codes"))
    parser.add_argument("--relay", metavar=_("HOST:PORT"), help=_("also try your own relay"))
    _proxy(parser)
    _json(parser)


def _whoami(parser: argparse.ArgumentParser) -> None:
    _name(parser)
    _json(parser)


def _completion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shell",
        type=str.lower,
        choices=("bash", "zsh", "fish", "powershell"),
        metavar="SHELL",
        help=_("bash, zsh, fish or powershell"),
    )


def _path(text: str) -> str:
    """Expand `~`. A shell does not do so in `--rules=~/ours.toml`, and Windows' shells never do."""
    path = typed_path(text)
    print_exactly(path)
    return path


def _level(text: str) -> str:
    from p2p_chicago.bots.levels import LEVEL_WORDS

    return LEVEL_WORDS.read(text) or text


def _whole(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if text.isdecimal() and len(text) < 30 and least <= int(text) <= most:
            return int(text)
        raise argparse.ArgumentTypeError(
            _("give a whole number from {least} to {most}", least=least, most=most)
        )

    return read


def _seconds(text: str) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 3600:
        raise argparse.ArgumentTypeError(_("give a number of seconds from 0 to 3600, such as 0.5"))
    return seconds
