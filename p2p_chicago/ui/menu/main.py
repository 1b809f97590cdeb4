"""The menu behind bare `chicago`."""

from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.join import routes_in
from p2p_chicago.app.replay import load_replay
from p2p_chicago.app.requests import (
    HostRequest,
    JoinRequest,
    MeetRequest,
    PlayerOptions,
    PlayRequest,
    Request,
    ResumeRequest,
    Routes,
)
from p2p_chicago.app.routes import choose_routes
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language import i18n
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.history import PastGame, one_seat_each, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.menu.doctor import see_doctor
from p2p_chicago.ui.menu.friends import friend_choices, played_friends, tell_whose_turn, ways_to_somebody_new
from p2p_chicago.ui.menu.hosting import HostingMenu, who_helps
from p2p_chicago.ui.menu.joining import ask_code, look_nearby
from p2p_chicago.ui.menu.learn import learn_then_play
from p2p_chicago.ui.menu.levels import ask_level
from p2p_chicago.ui.menu.name import ask_name
from p2p_chicago.ui.menu.practice import pick_puzzle, play_on, practice_choices
from p2p_chicago.ui.menu.start_game import start_game
from p2p_chicago.ui.reports.games import describe
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import Perspective


class MainMenu:
    def __init__(
        self, frontend: Frontend, home: Home, *, bind: str | None = None, port: int | None = None
    ) -> None:
        """`bind` and `port` are where to listen, if the command line said."""
        self._frontend = frontend
        self._home = home
        self._flags = Routes(bind=bind, port=port)
        self._player = PlayerOptions(kind="script" if frontend.scripted else "person")

    async def run(self) -> None:
        pages: dict[str, Callable[[], Awaitable[object]]] = {
            "friend": self._friend,
            "play": self._play,
            "resume": self._resume,
            "past": self._past,
            "learn": lambda: learn_then_play(self._frontend, self._home),
            "puzzle": lambda: pick_puzzle(self._frontend, self._home),
            "rules": self._frontend.explain,
            "doctor": lambda: see_doctor(self._frontend, self._home),
            "name": lambda: ask_name(self._frontend, self._home),
            "language": self._switch_language,
        }
        frontend = self._frontend
        page = None
        while (
            not frontend.interrupted
            and (page := await frontend.choose("", self._choices(), at=page)) in pages
        ):
            await self._telling_errors(pages[page]())

    async def _telling_errors(self, step: Awaitable[object]) -> object:
        """Show the player any error of `step`, and return None in that case."""
        try:
            return await step
        except ChicagoError as error:
            if self._frontend.interrupted:
                raise
            await self._frontend.tell(_("That did not work"), tr(error.text))
            return None

    def _choices(self) -> list[Choice[str]]:
        waiting = len(self._unfinished())
        unfinished = plural("{n} unfinished game", "{n} unfinished games", waiting)
        friends = played_friends(self._home)
        games = [
            Choice("play", _("Play the computer"), _("ten levels to climb")),
            Choice("friend", _("Play a friend"), tell_whose_turn(friends)),
        ]
        return [
            *(reversed(games) if friends else games),
            Choice("resume", _("Resume"), unfinished if waiting else _("no unfinished game")),
            Choice("past", _("Past games"), _("replays, analyses and practice")),
            *practice_choices(self._home),
            Choice("rules", _("How to play"), _("the rules in two minutes")),
            Choice("doctor", _("Doctor"), _("if a game will not start")),
            Choice("name", _("Your name"), printable(self._home.settings().name or "")),
            Choice("language", i18n.language_name(i18n.next_language())),
            Choice("quit", _("Quit")),
        ]

    async def _switch_language(self) -> None:
        i18n.set_language(i18n.next_language())
        self._home.change_settings(language=i18n.language())

    async def _play(self) -> None:
        if level := await ask_level(self._frontend, self._home, _("Play the computer")):
            await self._start(PlayRequest(player=self._player, level=level))

    async def _start(self, request: Request) -> None:
        await start_game(self._frontend, self._home, request)

    def _table(self) -> HostRequest:
        """The request to host. It asks for a short code, unless the player or a flag said otherwise."""
        settings = self._home.settings()
        routes = choose_routes(self._flags, settings, can_ask=not self._frontend.scripted)
        routes = replace(routes, internet=routes.internet is not False)
        return HostRequest(player=self._player, routes=routes, rules_name=settings.rules)

    async def _host(self) -> bool:
        menu = HostingMenu(self._frontend, self._home, self._table())
        return await menu.run(again=False) and await self._invite(menu.request)

    async def _invite(self, table: HostRequest) -> bool:
        if table.routes.internet and self._home.settings().internet is None:
            self._home.change_settings(internet=True)
        await self._start(replace(table, ruleset=load_ruleset(table.rules_name)))
        return True

    async def _friend(self) -> None:
        """The page "Play a friend". It comes back after an error, so that another way can be tried."""
        frontend = self._frontend
        home = self._home
        way: Friend | str | None = None
        while not frontend.interrupted:
            settings = home.settings()
            routes = self._table().routes
            choices = [*friend_choices(played_friends(home)), *ways_to_somebody_new(routes)]
            # Inviting asks nothing more, so until the first invitation this page names the servers.
            notice = who_helps(routes.mailbox) if routes.internet and settings.internet is None else []
            way = await frontend.choose(_("Play a friend"), choices, notice, way)
            if way is None or await self._telling_errors(self._go(way)):
                return

    async def _go(self, way: Friend | str) -> bool:
        """Reach a friend in the chosen way. Return False if the player backs out."""
        match way:
            case Friend():
                await self._meet(way)
                return True
            case "invite":
                return await self._invite(self._table())
            case "code":
                return await self._join(ask_code(self._frontend))
            case "look":
                return await self._join(look_nearby(self._frontend, self._home))
        return await self._host()

    async def _join(self, asking: Awaitable[str | None]) -> bool:
        if address := await asking:
            await self._start(JoinRequest(player=self._player, routes=routes_in(address)))
        return bool(address)

    async def _meet(self, friend: Friend) -> None:
        await self._start(MeetRequest(player=self._player, friend=friend, routes=self._flags))

    def _unfinished(self) -> list[PastGame]:
        return one_seat_each([game for game in past_games(self._home) if game.unfinished])

    async def _pick(self, title: str, games: list[PastGame], at: PastGame | None = None) -> PastGame | None:
        if not games:
            played = past_games(self._home)
            await self._frontend.tell(
                title,
                _("You have no unfinished game.") if played else _("Nothing here yet. Play a game first."),
            )
            return None
        return await self._frontend.choose(title, [Choice(game, describe(game)) for game in games], at=at)

    async def _resume(self) -> None:
        if game := await self._pick(_("Resume"), self._unfinished()):
            await self._start(ResumeRequest(player=self._player, game=game.id, routes=self._flags))

    async def _past(self) -> None:
        frontend = self._frontend
        title = _("Past games")
        games = one_seat_each(past_games(self._home))
        game = None
        ways = [
            Choice("replay", _("Replay"), _("move by move, with both hands shown")),
            Choice("analyse", _("Analysis"), _("the mistakes, and the luck")),
            Choice("share", _("Share"), _("one web page, to show a friend")),
        ]
        while game := await self._pick(title, games, game):
            if way := await frontend.choose(
                title, ways, [Sentence(describe(game)), Sentence(str(game.journal.path))]
            ):
                replay = load_replay(self._home, game.id)
                perspective = Perspective.of(replay.you, replay.names)
                practise = partial(play_on, frontend, self._home)
                if way == "replay":
                    await frontend.replay(replay.recap, perspective, practise, replay.private_recap)
                elif way == "analyse":
                    await frontend.analyse(replay.recap, perspective, practise)
                else:
                    await frontend.share(game.id, replay.recap)
