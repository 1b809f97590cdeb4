"""The main menu, which opens when `chicago` is run with no command."""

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
    RouteOptions,
)
from p2p_chicago.app.routes import choose_routes
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language import i18n
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.history import PastGame, one_seat_each, past_games
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.menu.choose_level import ask_level
from p2p_chicago.ui.menu.doctor import see_doctor
from p2p_chicago.ui.menu.friends import friend_choices, played_friends, tell_whose_turn, ways_to_somebody_new
from p2p_chicago.ui.menu.hosting import HostingMenu, table_choices, who_helps
from p2p_chicago.ui.menu.joining import ask_code, look_nearby
from p2p_chicago.ui.menu.learn import learn_then_play
from p2p_chicago.ui.menu.name import ask_name
from p2p_chicago.ui.menu.practice import pick_puzzle, play_on, tell_lessons_done, tell_puzzles_solved
from p2p_chicago.ui.menu.start_game import start_game
from p2p_chicago.ui.reports.games import describe
from p2p_chicago.ui.wording.moves import Perspective


class MainMenu:
    def __init__(
        self, frontend: Frontend, home: Home, *, bind: str | None = None, port: int | None = None
    ) -> None:
        """`bind` and `port` are the address and port to listen on, if given on the command line."""
        self._frontend = frontend
        self._home = home
        self._flags = RouteOptions(bind=bind, port=port)
        self._player = PlayerOptions(kind="script" if frontend.scripted else "person")

    async def run(self) -> None:
        await self._menu(lambda: "", self._main_choices)

    async def _menu(self, title: Callable[[], str], choices: Callable[[], list[Choice[str]]]) -> None:
        """Run a menu until the player leaves it.

        `title` and `choices` are called each time the menu is shown, since the language may have changed.
        """
        frontend = self._frontend
        pages: dict[str, Callable[[], Awaitable[object]]] = {
            "play": self._play,
            "friend": self._friend,
            "games": self._games,
            "learn": self._learn,
            "puzzle": lambda: pick_puzzle(frontend, self._home),
            "settings": lambda: self._menu(lambda: _("Settings"), self._settings_choices),
            "name": lambda: ask_name(frontend, self._home),
            "language": self._switch_language,
            "doctor": lambda: see_doctor(frontend, self._home),
        }
        page = None
        while (
            not frontend.interrupted and (page := await frontend.choose(title(), choices(), at=page)) in pages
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

    def _main_choices(self) -> list[Choice[str]]:
        home = self._home
        waiting = sum(game.unfinished for game in one_seat_each(past_games(home)))
        unfinished = plural("{n} unfinished game", "{n} unfinished games", waiting)
        language = i18n.language_name(i18n.next_language())
        return [
            Choice("play", _("Play the computer"), _("ten levels to climb")),
            Choice("friend", _("Play a friend"), tell_whose_turn(played_friends(home))),
            Choice("games", _("Your games"), unfinished if waiting else _("replays, analyses and practice")),
            Choice("learn", _("Learn to play"), _("the lessons, and the rules")),
            Choice("puzzle", _("Puzzles"), tell_puzzles_solved(home)),
            Choice("settings", _("Settings"), _("your name, {language}, Doctor", language=language)),
            Choice("quit", _("Quit")),
        ]

    def _settings_choices(self) -> list[Choice[str]]:
        return [
            Choice("name", _("Your name"), printable(self._home.settings().name or "")),
            Choice("language", i18n.language_name(i18n.next_language())),
            Choice("doctor", _("Doctor"), _("if a game will not start")),
        ]

    async def _learn(self) -> None:
        choices = [
            Choice("lessons", _("Lessons"), tell_lessons_done(self._home)),
            Choice("rules", _("How to play"), _("the rules in two minutes")),
        ]
        match await self._frontend.choose(_("Learn to play"), choices):
            case "lessons":
                await learn_then_play(self._frontend, self._home)
            case "rules":
                await self._frontend.explain()

    async def _switch_language(self) -> None:
        i18n.set_language(i18n.next_language())
        self._home.change_settings(language=i18n.language())

    async def _play(self) -> None:
        if level := await ask_level(self._frontend, self._home, _("Play the computer")):
            await self._start(PlayRequest(player=self._player, level=level))

    async def _start(self, request: Request) -> None:
        await start_game(self._frontend, self._home, request)

    def _host_request(self) -> HostRequest:
        """Build the request to host, with a short join code unless a setting or a flag rules it out."""
        settings = self._home.settings()
        routes = choose_routes(self._flags, settings, can_ask=not self._frontend.scripted)
        routes = replace(routes, internet=routes.internet is not False)
        return HostRequest(player=self._player, routes=routes, rules_name=settings.rules)

    async def _invite(self, request: HostRequest) -> bool:
        if request.routes.internet and self._home.settings().internet is None:
            self._home.change_settings(internet=True)
        await self._start(replace(request, ruleset=load_ruleset(request.rules_name)))
        return True

    async def _friend(self) -> None:
        """Show the "Play a friend" page, and again after an error, so the player can try another way."""
        frontend = self._frontend
        home = self._home
        way: Friend | str | None = None
        while not frontend.interrupted:
            settings = home.settings()
            request = self._host_request()
            routes = request.routes
            choices = [
                *friend_choices(played_friends(home)),
                *ways_to_somebody_new(routes),
                *table_choices(request),
            ]
            # "Invite somebody" contacts outside servers with no further question, so this page names those
            # servers until the player has invited once.
            notice = who_helps(routes.mailbox) if routes.internet and settings.internet is None else []
            way = await frontend.choose(_("Play a friend"), choices, notice, way)
            if way is None or await self._telling_errors(self._go(way)):
                return

    async def _go(self, way: Friend | str) -> bool:
        """Carry out the row chosen in "Play a friend". Return False if that page should be shown again."""
        match way:
            case Friend():
                await self._meet(way)
                return True
            case "invite":
                return await self._invite(self._host_request())
            case "code":
                return await self._join(ask_code(self._frontend))
            case "look":
                return await self._join(look_nearby(self._frontend, self._home))
        menu = HostingMenu(self._frontend, self._home, self._host_request())
        if way == "rules":
            await menu.choose_rules(again=False)
            return False
        return await menu.run(again=False) and await self._invite(menu.request)

    async def _join(self, asking: Awaitable[str | None]) -> bool:
        if address := await asking:
            await self._start(JoinRequest(player=self._player, routes=routes_in(address)))
        return bool(address)

    async def _meet(self, friend: Friend) -> None:
        await self._start(MeetRequest(player=self._player, friend=friend, routes=self._flags))

    async def _games(self) -> None:
        """The page "Your games", with the unfinished ones first."""
        frontend = self._frontend
        title = _("Your games")
        games = sorted(one_seat_each(past_games(self._home)), key=lambda game: not game.unfinished)
        if not games:
            await frontend.tell(title, _("Nothing here yet. Play a game first."))
            return
        rows = [Choice(game, describe(game)) for game in games]
        resume = Choice("resume", _("Resume"), _("play on from where you stopped"))
        ways = [
            Choice("replay", _("Replay"), _("move by move, with both hands shown")),
            Choice("analyse", _("Analysis"), _("the mistakes, and the luck")),
            Choice("share", _("Share"), _("one web page, to show a friend")),
        ]
        game = None
        while game := await frontend.choose(title, rows, at=game):
            about = [Sentence(describe(game)), Sentence(str(game.journal.path))]
            way = await frontend.choose(title, [resume, *ways] if game.unfinished else ways, about)
            if way == "resume":
                await self._start(ResumeRequest(player=self._player, game=game.id, routes=self._flags))
                return
            if way:
                await self._look_back(game, way)

    async def _look_back(self, game: PastGame, way: str) -> None:
        frontend = self._frontend
        replay = load_replay(self._home, game.id)
        perspective = Perspective.of(replay.you, replay.names)
        practise = partial(play_on, frontend, self._home)
        if way == "replay":
            await frontend.replay(replay.recap, perspective, practise, replay.private_recap)
        elif way == "analyse":
            await frontend.analyse(replay.recap, perspective, practise)
        else:
            await frontend.share(game.id, replay.recap)
