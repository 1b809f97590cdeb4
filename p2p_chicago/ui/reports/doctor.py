"""The report of `chicago doctor`: a line for each check of the computer or network, then a conclusion."""

import os
import platform
import re
import shutil
import sys

from msgspec import Struct

from p2p_chicago import __version__
from p2p_chicago.app.doctor import Diagnosis
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.output import NO_CONSOLE, SMALLEST, in_git_bash, on_terminal

COLUMNS, ROWS = SMALLEST


class Check(Struct, frozen=True):
    check: str
    #: The public server that was checked. None for a check of this computer, or of the player's own server.
    server: str | None
    ok: bool
    text: str

    @property
    def line(self) -> str:
        return _("ok  {check}", check=self.text) if self.ok else _("NO  {check}", check=self.text)


def program() -> str:
    return f"p2p-chicago {__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"


def checks_of(diagnosis: Diagnosis) -> list[Check]:
    labels = {
        "folder": _("the data folder"),
        "bot": _("the computer player"),
        "game": _("a game on this computer"),
        "name": _("the name"),
        "certificate": _("the certificate"),
        "answer": _("the answer"),
        "code": _("a code"),
        "outside address": _("our outside address"),
        "pairing": _("a pairing"),
    }
    own = {"mailbox": _("your server for codes"), "relay": _("your relay")}
    checks = [_terminal(), *(_check(name, None, labels[name], why) for name, why in diagnosis.local.items())]
    for each in diagnosis.servers:
        label = _("{server}, {check}", server=each.server or own[each.kind], check=labels[each.step])
        failure = each.failure
        if failure and each.step == "certificate":
            failure = Text("{why} Check its clock, and that you have signed in to the Wi-Fi.", why=failure)
        checks.append(_check(each.step, each.server, label, failure))
    return checks


def conclusion(diagnosis: Diagnosis) -> str:
    own_faults = [finding.own_fault for finding in diagnosis.servers if finding.own_fault]
    if diagnosis.can_play and diagnosis.servers:
        return _("A game can start from this network; if it does not, have your friend run this check too.")
    if diagnosis.can_play:
        return _('This computer can play. "The internet too" (--internet) also tries its network.')
    if diagnosis.local["folder"] or diagnosis.local["game"] or not diagnosis.servers:
        return _("This computer cannot play yet: mend what failed, or send these lines to the authors.")
    answered = any(not finding.failure and finding.step != "name" for finding in diagnosis.servers)
    if own_faults and not answered:
        return tr(own_faults[0])
    if diagnosis.passed("pairing"):
        return _("No code can be had from here, but a game can start by the long invite.")
    if not any(each.server and each.failure and each.step != "outside address" for each in diagnosis.servers):
        return _("Your server cannot be used from here: check its address, and that it is running.")
    return _("The servers cannot carry a game from here: try another network, such as a phone's hotspot.")


def as_json(diagnosis: Diagnosis) -> dict[str, object]:
    checks = [
        {name: getattr(each, name) for name in Check.__struct_fields__} for each in checks_of(diagnosis)
    ]
    return {
        "ok": diagnosis.can_play,
        "summary": conclusion(diagnosis),
        "program": program(),
        "checks": checks,
    }


def as_lines(diagnosis: Diagnosis) -> list[str]:
    return [program(), *(check.line for check in checks_of(diagnosis)), conclusion(diagnosis)]


def _check(name: str, server: str | None, label: str, failure: Text | None) -> Check:
    text = _("{check}: {why}", check=label, why=" ".join(tr(failure).split())) if failure else label
    return Check(name, server, not failure, _without_home(text))


def _without_home(text: str) -> str:
    """Replace the home folder's path with "~": it holds the user's name, and the report is sent to others."""
    parts = re.split(r"[\\/]", os.path.expanduser("~").rstrip("\\/"))  # noqa: PTH111  (Path.home can raise)
    # Match any run of slashes, since an error message may double the backslashes of a Windows path.
    home = r"[\\/]+".join(map(re.escape, parts))
    return re.sub(rf"(?<!\w){home}(?![\w-])", "~", text) if home else text


def _terminal() -> Check:
    columns, rows = shutil.get_terminal_size()
    failure = None
    if not on_terminal():
        failure = NO_CONSOLE if in_git_bash() else Text("This is a pipe or a file, where only --plain works.")
    elif columns < COLUMNS or rows < ROWS:
        failure = Text("Make the window {columns} by {rows} or more.", columns=COLUMNS, rows=ROWS)
    label = _(
        "the terminal ({columns} by {rows}, {encoding})",
        columns=columns,
        rows=rows,
        encoding=sys.stdout.encoding,
    )
    return _check("terminal", None, label, failure)
