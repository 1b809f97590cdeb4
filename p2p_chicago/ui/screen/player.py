"""A person at the full screen, as a sitting sees them."""

from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import Move, View
from p2p_chicago.session.events import (
    Began,
    CheckPhrase,
    Ended,
    Event,
    LinkChanged,
    Listening,
    Met,
    Outcome,
    Question,
    RematchOffered,
    Request,
)
from p2p_chicago.ui.i18n import _, tr
from p2p_chicago.ui.questions import tell_question
from p2p_chicago.ui.results import tell_cheating, tell_result, tell_score
from p2p_chicago.ui.screen.ending import Ending
from p2p_chicago.ui.screen.lobby import Lobby
from p2p_chicago.ui.screen.page import Page
from p2p_chicago.ui.screen.pages import Message, YesOrNo
from p2p_chicago.ui.screen.seat import Seat
from p2p_chicago.ui.screen.table import Table
from p2p_chicago.ui.story import Sentence
from p2p_chicago.ui.waiting import Sitting


class ScreenPlayer:
    def __init__(self, seat: Seat, *, adjustable: bool = False) -> None:
        self._seat, self._stage, self._story = seat, seat.stage, seat.story
        self._lobby, self._table = Lobby(seat, self._adjust if adjustable else None), Table(seat)
        self._page: Page = self._lobby
        #: What to leave on the terminal.
        self.farewell: list[str] = []
        #: Whether the host got up only to change the rules or routes.
        self.adjusting = False

    def _adjust(self) -> None:
        self.adjusting = True
        self._seat.requests.leave()

    async def attend(self, sitting: Sitting) -> Outcome:
        """Run a sitting. If it stops a game short, say why until a key is pressed."""
        stage, seat = self._stage, self._seat
        outer, stage.on_interrupt = stage.on_interrupt, seat.requests.leave
        stage.open(self._page)
        try:
            outcome = await seat.requests.attend(sitting, self, self._story)
        except ChicagoError as error:
            if self._story.playing:
                await self._tell([tr(error.text)])
            raise
        else:
            if self._story.cheated:
                self.farewell = tell_cheating(self._story.cheated)
                await self._tell(self.farewell)
            return outcome
        finally:
            stage.on_interrupt, stage.cue = outer, ""
            stage.close(self._page)

    async def _tell(self, lines: list[str]) -> None:
        if not self._stage.interrupted:
            message = Message(
                self._stage, _("The game has stopped"), [Sentence(line, "warning") for line in lines]
            )
            self._seat.call(message.title)
            self._stage.on_interrupt = message.back
            await message.ask()

    def _turn_to(self, page: Page) -> None:
        self._stage.close(self._page)
        self._stage.open(page)
        self._page = page

    def notify(self, event: Event) -> None:
        seat = self._seat
        if isinstance(event, Began) and self._story.began:
            seat.log = []
        before = self._story.link
        if not (isinstance(event, Listening) and self._page is self._lobby):
            seat.record(event)
        match event:
            case Listening():
                self._lobby.listening = event
            case Met(name) if self._page is self._lobby:
                seat.call(_("{name} is here", name=name))
            case LinkChanged("online") if before == "left":
                seat.call(self._stage.cue)
            case Began():
                self._table = Table(seat)
                self._turn_to(self._table)
                self._stage.cue = ""
            case Ended():
                self.farewell = tell_result(event)
                seat.add([Sentence(tell_score(self._story.cast.names[self._story.cast.far], event.score))])
                self._turn_to(Ending(seat, event))
                seat.call(_("Game over"))
            case RematchOffered(mine=False):
                seat.call(_("Rematch?"))
        self._stage.refresh()

    async def choose(self, view: View) -> Move:
        follows_own_move = (
            bool(view.history) and view.history[-1].by == view.you and view.position.phase == "place"
        )
        self._seat.call(_("Your turn"), ring=not follows_own_move)
        try:
            return await self._table.choose(view)
        finally:
            if self._story.playing:
                self._stage.cue = ""

    async def confirm(self, question: Question) -> bool:
        text, asked = tell_question(question)
        self._seat.call(_("A question"))
        try:
            return bool(
                await YesOrNo(
                    self._stage,
                    _("Before the game"),
                    text,
                    asked,
                    default=not isinstance(question, CheckPhrase),
                ).ask()
            )
        finally:
            self._stage.cue = ""

    async def request(self) -> Request:
        return await self._seat.requests.next()
