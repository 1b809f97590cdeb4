"""The menu behind bare `chicago`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language import i18n
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import Recap
from p2p_chicago.storage.history import PastGame, one_seat_each, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Check, Choice, Frontend
from p2p_chicago.ui.reports.games import describe
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import Perspective


class MenuActions(Protocol):
    """Where the menu leads. Any of them may raise a `ChicagoError`."""

    async def play(self, level: str) -> None: ...

    async def host(self) -> None: ...

    async def join(self, address: str) -> None: ...

    async def resume(self, game: str) -> None: ...

    async def find_tables(self) -> list[tuple[str, str]]: ...

    def check_address(self, address: str) -> None: ...

    def rename(self, name: str) -> None: ...

    def load(self, game: PastGame) -> tuple[Recap, Perspective]: ...


async def ask_name(frontend: Frontend, rename: Check, name: str = "") -> bool:
    return bool(await frontend.ask("", _("What is your name? Your opponents will see it."), rename, name))


async def choose_table(frontend: Frontend, tables: Sequence[tuple[str, str]]) -> str | None:
    choices = [Choice(address, name, address) for name, address in tables]
    return await frontend.choose(_("Tables on the local network"), choices)


class MainMenu:
    def __init__(self, frontend: Frontend, home: Home, actions: MenuActions) -> None:
        self._frontend, self._home, self._actions = frontend, home, actions

    async def run(self) -> None:
        pages: dict[str, Callable[[], Awaitable[object]]] = {
            "play": self._play,
            "host": self._actions.host,
            "join": self._join,
            "resume": self._resume,
            "past": self._past,
            "rules": self._frontend.explain,
            "name": lambda: ask_name(self._frontend, self._actions.rename, self._home.settings().name or ""),
            "language": self._switch_language,
        }
        frontend, page = self._frontend, None
        while (
            not frontend.interrupted
            and (page := await frontend.choose("", self._choices(), at=page)) in pages
        ):
            try:
                await pages[page]()
            except ChicagoError as error:
                if frontend.interrupted:
                    raise
                await frontend.tell(_("That did not work"), tr(error.text))

    def _choices(self) -> list[Choice[str]]:
        waiting = len(self._unfinished())
        unfinished = plural("{n} unfinished game", "{n} unfinished games", waiting)
        return [
            Choice("play", _("Play the computer"), _("start here: it teaches you as you go")),
            Choice("host", _("Host a game"), _("get a line to send to a friend")),
            Choice("join", _("Join a game"), _("paste the line that a friend sent")),
            Choice("resume", _("Resume"), unfinished if waiting else _("no unfinished game")),
            Choice("past", _("Past games"), _("replays and analyses")),
            Choice("rules", _("How to play"), _("the rules in two minutes")),
            Choice("name", _("Your name"), printable(self._home.settings().name or "")),
            Choice("language", "English" if i18n.language() == "fr" else "Français"),
            Choice("quit", _("Quit")),
        ]

    async def _switch_language(self) -> None:
        i18n.set_language("en" if i18n.language() == "fr" else "fr")
        self._home.change_settings(language=i18n.language())

    async def _play(self) -> None:
        levels = [
            Choice("easy", _("Easy"), _("for your first games")),
            Choice("normal", _("Normal"), _("sound, but it looks one turn ahead")),
            Choice("boss", _("Boss"), _("it searches, and it expects your raids")),
        ]
        if level := await self._frontend.choose(_("Play the computer"), levels):
            await self._actions.play(level)

    async def _join(self) -> None:
        frontend, title = self._frontend, _("Join a game")
        ways = [
            Choice("paste", _("Paste an invite"), _("or type an address")),
            Choice("look", _("Look on the local network"), _("for a host who announces their table")),
        ]
        address = None
        match await frontend.choose(title, ways):
            case "paste":
                text = _("Paste the line that your friend sent, or type their address:")
                address = await frontend.ask(title, text, self._actions.check_address)
            case "look":
                with frontend.busy(_("Looking for tables on the local network...")):
                    tables = await self._actions.find_tables()
                address = await choose_table(frontend, tables)
        if address:
            await self._actions.join(address)

    def _unfinished(self) -> list[PastGame]:
        return one_seat_each([game for game in past_games(self._home) if game.resumable])

    async def _pick(self, title: str, games: list[PastGame], at: PastGame | None = None) -> PastGame | None:
        if not games:
            await self._frontend.tell(title, _("Nothing here yet. Play a game first."))
            return None
        return await self._frontend.choose(title, [Choice(game, describe(game)) for game in games], at=at)

    async def _resume(self) -> None:
        if game := await self._pick(_("Resume"), self._unfinished()):
            await self._actions.resume(game.id)

    async def _past(self) -> None:
        frontend, title = self._frontend, _("Past games")
        games, game = one_seat_each(past_games(self._home)), None
        ways = [
            Choice(frontend.replay, _("Replay"), _("move by move, with both hands shown")),
            Choice(frontend.analyse, _("Analysis"), _("the chances, and the costliest moves")),
        ]
        while game := await self._pick(title, games, game):
            if way := await frontend.choose(
                title, ways, [Sentence(describe(game)), Sentence(str(game.journal.path))]
            ):
                await way(*self._actions.load(game))
