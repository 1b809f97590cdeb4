"""The `chicago` command. Each subcommand is imported only when it runs, which keeps `verify` quick."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from p2p_chicago import __version__
from p2p_chicago.app.files import Unverified, open_log
from p2p_chicago.cli import arguments, exits
from p2p_chicago.errors import BadInput, ChicagoError, first_error, sole_error
from p2p_chicago.fairplay.refusals import Damaged, Unsupported
from p2p_chicago.language import i18n
from p2p_chicago.language.i18n import _
from p2p_chicago.log import log, log_to
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import DamagedJournal
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.measure import wrap
from p2p_chicago.ui.terminal.output import prepare_output


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _replace_closed_streams()
    ascii = prepare_output("--ascii" in argv)
    i18n.set_language(arguments.language_in(argv) or _saved_language() or i18n.locale_language())
    status = exits.FAILED
    try:
        try:
            status = _run(argv, ascii)
        finally:
            sys.stdout.flush()
    except* OSError as errors:
        # Send standard output to the null device, or Python's flush at exit would raise the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if trouble := errors.split(_is_closed_pipe)[1]:
            status = exits.FAILED
            print(
                _("The system refused: {why}. Mend that, then try again.", why=first_error(trouble)),
                file=sys.stderr,
            )
    except* KeyboardInterrupt:
        status = exits.INTERRUPTED
    return status


def _is_closed_pipe(error: BaseException) -> bool:
    """Whether the program that reads our output has exited, as `head` does.

    Windows reports that as EINVAL.
    """
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _run(argv: Sequence[str], ascii: bool) -> int:
    args = arguments.parse(argv, ascii=ascii)
    try:
        with sole_error(), _logging(args.log, args.command), _explaining_trio():
            status: int = import_module(f"p2p_chicago.cli.{args.command or 'menu'}").run(args)
    except ChicagoError as error:
        print(_fitted(i18n.tr(error.text)), file=sys.stderr)
        return _status_of(error)
    return status


@contextmanager
def _explaining_trio() -> Iterator[None]:
    """After an unexpected error, check whether trio can start: some network drivers on Windows stop it."""
    try:
        yield
    except (OSError, RuntimeError):
        import trio

        try:
            trio.run(trio.sleep, 0)
        except (OSError, RuntimeError) as error:
            raise ChicagoError(
                Text(
                    "The network library, trio, cannot start: {why}. A VPN or a security program is the "
                    "usual cause: turn it off, then try again.",
                    why=error,
                )
            ) from None
        raise


@contextmanager
def _logging(path: str | None, command: str | None) -> Iterator[None]:
    if path is None:
        yield
        return
    file = open_log(path)
    log_to(file)
    log(
        "start", f"p2p-chicago {__version__}", command or "menu", f"on {sys.platform}", sys.version.split()[0]
    )
    try:
        yield
    except BaseException as error:
        cause = first_error(error)
        # Log only the message's template: its values may hold an invite or the opponent's text.
        log("stop", type(cause).__name__, cause.text.template if isinstance(cause, ChicagoError) else "")
        raise
    finally:
        log_to(None)
        with suppress(OSError):  # A failure to write the log must not fail the command.
            file.close()


def _fitted(message: str) -> str:
    """Wrap `message` at spaces, or the terminal would cut words. For a pipe or a file, do not wrap."""
    if not sys.stderr.isatty():
        return message
    columns = shutil.get_terminal_size().columns
    return "\n".join(wrap(message, columns, whole_words=True))


def _status_of(error: ChicagoError) -> int:
    match error:
        case BadInput():
            return exits.WRONG_CALL
        case Unverified():
            return exits.FOR_VERDICT[error.verdict]
        case Damaged() | DamagedJournal():
            return exits.FOR_VERDICT["damaged"]
        case Unsupported():
            return exits.FOR_VERDICT["unsupported"]
    return exits.FAILED


def _saved_language() -> str | None:
    with suppress(ChicagoError):  # A damaged settings file is reported by the commands that need it.
        return Home.find().settings().language
    return None


def _replace_closed_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
