"""Keeps the player abreast of one match, and asks for their moves."""

from collections.abc import Callable

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.rules import Son
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import Began, Cheated, Ended, Notice, Player, Updated
from p2p_chicago.session.match import Match
from p2p_chicago.storage.history import Score, past_games, score
from p2p_chicago.text import Text, printable

#: How long the result waits for the closing entries. A person's session goes on fetching them afterwards.
PERSON_PATIENCE = 3
BOT_PATIENCE = 45
CATCH_UP_SECONDS = 10


class PlayerDriver:
    def __init__(
        self,
        config: SessionConfig,
        match: Match,
        player: Player,
        nursery: trio.Nursery,
        changed: Callable[[], None],
    ) -> None:
        """`changed` is called when a task of ours has moved the match on; it must call `refresh`."""
        self.match = match
        #: Whether the player has been told the result.
        self.concluded = False
        self._config, self._player, self._nursery, self._changed = config, player, nursery, changed
        self._shown = 0
        self._question: trio.CancelScope | None = None
        self._waiting = False
        self._warned = False
        self._watching = False
        if match.secret_lost and config.player_kind == "bot":
            raise ChicagoError(
                Text("The secret of this game is lost. Resume it without --bot: you can then only resign.")
            )

    def refresh(self) -> None:
        match = self.match
        self._show()
        if not match.must_decide():
            self.withdraw()
        elif self._question is None:
            self._question = trio.CancelScope()
            self._nursery.start_soon(self._ask, self._question)
        if match.behind and not self._watching:
            self._watching = True
            self._nursery.start_soon(self._warn_if_still_behind)
        if offence := match.referee.offence:
            name = printable(match.table.offer.party(offence.entry.body.seat).name)
            text = Text("Entry {number}: {what}", number=offence.at, what=offence.text)
            self._player.notify(Cheated(name, text, str(match.journal.path)))
        elif match.done:
            self.conclude()
        elif match.table.ended:
            self.await_closing()

    def await_closing(self) -> None:
        if not self._waiting:
            self._waiting = True
            self._nursery.start_soon(self._conclude_later)

    def conclude(self) -> None:
        """Tell the result, if there is one, as `chicago verify` would find it on the disk."""
        match, table = self.match, self.match.table
        if self.concluded or not table.ended or match.referee.offence:
            return
        self.concluded = True
        self._show()
        path = str(match.journal.path)
        audit = Audit([(path, match.journal.data() or b"")])
        if audit.verdict != "finished":
            raise Damaged(
                Text("The transcript on the disk does not verify. See: chicago verify {path}", path=path)
            )
        resigned = table.sons[table.resigned] if table.resigned else None
        you, entries = table.sons[match.seat], len(match.referee.entries)
        self._player.notify(
            Ended(
                match.game,
                you,
                self._names(),
                table.winner,
                resigned,
                table.recap(),
                path,
                entries,
                self._score(),
            )
        )
        if table.resigned == match.seat and not match.closed:
            text = Text(
                "{name} may learn that you resigned only when you two next connect.", name=match.opponent.name
            )
            self._player.notify(Notice(text, warning=True))

    def dismiss(self) -> None:
        self.withdraw()
        self.concluded = True
        self.match.close()

    def _show(self) -> None:
        match, table = self.match, self.match.table
        entries = len(match.referee.entries)
        if self._config.copy and (trouble := self._config.copy.update(match.journal)):
            self._player.notify(Notice(trouble, warning=True))
        if entries != self._shown and _dealt(match):
            if not self._shown:
                self._player.notify(
                    Began(match.game, table.sons[match.seat], self._names(), match.resumed, self._score())
                )
            self._shown = entries
            self._player.notify(Updated(match.signer.view()))
        if match.secret_lost and not self._warned:
            self._warned = True
            text = Text("The secret of this game is lost, and your cards with it. You can only resign.")
            self._player.notify(Notice(text, warning=True))

    def _names(self) -> dict[Son, str]:
        return {son: printable(name) for son, name in self.match.table.names.items()}

    def _score(self) -> Score:
        return score(
            past
            for past in past_games(self._config.home)
            if past.summary.opponent_key == self.match.opponent.key
            and not (past.summary.practice and past.journal.seat != self.match.seat)
        )

    def withdraw(self) -> None:
        """Stop asking for a move."""
        if self._question:
            self._question.cancel()
        self._question = None

    async def _ask(self, scope: trio.CancelScope) -> None:
        with scope:
            move = await self._player.choose(self.match.signer.view())
            if not scope.cancel_called:
                self._question = None
                self.match.move(move)
                self._changed()

    async def _warn_if_still_behind(self) -> None:
        await trio.sleep(CATCH_UP_SECONDS)
        if self.match.behind:
            text = Text(
                "{name} claims moves that have not arrived. It is not safe to play on until they do.",
                name=self.match.opponent.name,
            )
            self._player.notify(Notice(text, warning=True))

    async def _conclude_later(self) -> None:
        await trio.sleep(PERSON_PATIENCE if self._config.player_kind != "bot" else BOT_PATIENCE)
        self.conclude()


def _dealt(match: Match) -> bool:
    """Whether both hands are drawn and both players' first tiles turned up."""
    position = match.table.position
    return position is not None and (
        bool(match.table.history) or all(side.face_up for side in position.sides.values())
    )
