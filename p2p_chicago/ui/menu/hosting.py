"""The menus in which a host chooses the house rules and the connection settings."""

from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from p2p_chicago.app.host import check_routes
from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.paths import complete_path, typed_path
from p2p_chicago.rules import PRESETS
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend
from p2p_chicago.text import Text, printable
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.game.session_view import Sentence


class HostingMenu:
    """The menu pages "House rules" and "Connection". Each change updates `request` and is also saved."""

    def __init__(self, frontend: Frontend, home: Home, request: HostRequest) -> None:
        self._frontend = frontend
        self._home = home
        self.request = request

    async def run(self, *, again: bool) -> bool:
        """Show the "Connection" page. Return True if the host chose to start hosting, False on going back."""
        intro = [Sentence(_("Most players change nothing here. Your choices are kept.")), *_new_line(again)]
        name: str | None = None
        while name := await self._frontend.choose(
            _("Connection"), _choices(asdict(self.request.routes)), intro, name
        ):
            if name == "open":
                return True
            try:
                await self._edit(name)
            except ChicagoError as error:
                await self._frontend.tell(_("Connection"), tr(error.text))
        return False

    async def choose_rules(self, *, again: bool) -> None:
        title = _("House rules")
        name = self.request.rules_name or "default"
        path = "" if name in PRESETS else name
        choices = [
            *(Choice(preset, _presets()[preset]) for preset in PRESETS),
            Choice("", _("from a file...")),
        ]
        preset = await self._frontend.choose(title, choices, _new_line(again), "" if path else name)
        if preset:
            self._change_rules(preset)
        elif preset == "":
            await self._frontend.ask(
                title,
                _("The path of a TOML file of house rules:"),
                lambda typed: self._change_rules(str(Path(typed_path(typed)).absolute()) if typed else None),
                path,
                complete_path,
            )

    async def ask_where_once(self) -> bool:
        """Ask whether the friend is on this network, unless already known.

        Return False if the host backs out.
        """
        return self.request.routes.internet is not None or await self._ask_where()

    async def _ask_where(self) -> bool:
        routes = self.request.routes
        elsewhere = await ask_where(
            self._frontend, _("you get a short code to read to them"), routes.mailbox, routes.internet
        )
        if elsewhere is not None:
            self._change("internet", elsewhere)
        return elsewhere is not None

    def _change_rules(self, name: str | None) -> None:
        request = replace(self.request, rules_name=name, ruleset=load_ruleset(name))
        self._home.change_settings(rules=name)
        self.request = request

    def _change(self, name: str, value: Any) -> None:
        """Set and save the connection setting `name`. If `value` is invalid, raise and change nothing."""
        request = replace(self.request, routes=replace(self.request.routes, **{name: value}))
        check_routes(request)
        self._home.change_settings(**{name: value})
        self.request = request

    async def _edit(self, name: str) -> None:
        frontend = self._frontend
        change = self._change
        value = getattr(self.request.routes, name)
        if name == "internet":
            await self._ask_where()
            return
        if name in ("lan", "upnp", "direct"):
            change(name, not value)
            return
        questions = {
            "port": _("The port to listen on; 0 for any, or nothing for the usual one:"),
            "advertise": _("HOST:PORT at which a tunnel or a router rule leads to you, or nothing:"),
            "relay": _("HOST:PORT or wss://HOST of a magic-wormhole transit relay, or nothing:"),
            "proxy": _("socks5://HOST:PORT or http://HOST:PORT of a proxy to go through, or nothing:"),
            "mailbox": _("ws://HOST:PORT/v1 of your own mailbox server, or nothing for the public ones:"),
        }
        shown = "" if value is None else str(value)
        await frontend.ask(
            _("Connection"),
            questions[name],
            lambda typed: change(name, _read(name, typed)),
            shown,
        )


def table_choices(request: HostRequest) -> list[Choice[Friend | str]]:
    """The rows of the "Play a friend" menu that open the "House rules" and "Connection" pages."""
    rules = request.rules_name or "default"
    return [
        Choice("rules", _("House rules"), _presets().get(rules) or printable(rules)),
        Choice("routes", _("Connection"), _("most players change nothing")),
    ]


def _new_line(again: bool) -> list[Sentence]:
    warning = _("The last line no longer works: you will get a new one to send.")
    return [Sentence(warning, "warning")] if again else []


async def ask_where(
    frontend: Frontend, if_elsewhere: str, mailbox: str | None, last: bool | None
) -> bool | None:
    """Ask where the friend is: True for elsewhere, False for this network, None if the player backs out."""
    choices = [
        Choice(False, _("On this network"), _("the same Wi-Fi or VPN: no server is contacted")),
        Choice(True, _("Elsewhere"), if_elsewhere),
    ]
    return await frontend.choose(_("Where is your friend?"), choices, who_helps(mailbox), last)


def who_helps(mailbox: str | None) -> list[Sentence]:
    seen = _("They see your IP addresses and when you play, but cannot read the game.")
    if mailbox:
        return [Sentence(_("A code goes through your own server, {server}.", server=mailbox)), Sentence(seen)]
    return [
        Sentence(_("A code uses the public servers of Magic Wormhole and Least Authority.")),
        Sentence(seen),
        Sentence(_("Least Authority's terms of use apply: https://winden.app/terms")),
    ]


def _choices(options: dict[str, Any]) -> list[Choice[str]]:
    def switch(name: str, does: str) -> str:
        return _("on  - {does}", does=does) if options[name] else _("off - {does}", does=does)

    def text(name: str, unset: str) -> str:
        return unset if options[name] in (None, "") else printable(str(options[name]))

    return [
        Choice("open", _("Open the table"), _("get the line to send to your friend")),
        Choice("port", _("Port"), text("port", _("the usual one"))),
        Choice("lan", _("Local network"), switch("lan", _("see, and be seen by, those nearby"))),
        Choice("upnp", _("Router (UPnP)"), switch("upnp", _("ask it to let your friend in"))),
        Choice("advertise", _("Public address"), text("advertise", _("none"))),
        Choice("relay", _("Relay"), text("relay", _("none"))),
        Choice("direct", _("Direct connections"), switch("direct", _("needed unless there is a relay"))),
        # Show the proxy's address only from after its @, to hide any user name and password.
        Choice("proxy", _("Proxy"), text("proxy", _("none")).rpartition("@")[2]),
        Choice(
            "internet", _("Your friend is"), _("elsewhere") if options["internet"] else _("on this network")
        ),
        Choice("mailbox", _("Server for codes"), text("mailbox", _("the public ones"))),
    ]


def _presets() -> dict[str, str]:
    return {"default": _("standard: 18 cards each"), "short": _("short: 13 cards each")}


def _read(name: str, typed: str) -> object:
    if not typed:
        return None
    if name == "port":
        if not (typed.isdecimal() and len(typed) <= 5 and int(typed) <= 65535):
            raise BadInput(Text("A port is a number from 0 to 65535."))
        return int(typed)
    return typed
