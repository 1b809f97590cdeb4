"""The host's half of a code: getting one, and giving the invite to whoever knows it."""

from collections.abc import Callable

import msgspec
import trio

from p2p_chicago.log import log
from p2p_chicago.net.routes import operators
from p2p_chicago.net.routes.code import Code, random_words, server_number
from p2p_chicago.net.routes.code_guest import Invitation
from p2p_chicago.net.routes.mailbox import MailboxDown, MailboxError, MailboxServer, says
from p2p_chicago.net.routes.tcp_dial import Proxy, timed_out
from p2p_chicago.net.routes.wormhole import Wormhole, WrongPassword, claim_mailbox
from p2p_chicago.net.tasks import back_off
from p2p_chicago.text import Text

#: Each code gives a stranger one guess.
MOST_CODES = 3
#: The head start of each server over the next.
STAGGER_SECONDS = 1.5
ASKING_SECONDS = 12
#: From a guest's first message until they are seated.
ARRIVAL_SECONDS = 30
FIRST_PAUSE, LONGEST_PAUSE = 5, 120


class CodeOffer:
    """Keeps a code on the host's screen until cancelled. `show` takes each one, or None for no code."""

    def __init__(
        self,
        invite: str,
        servers: list[MailboxServer],
        proxy: Proxy | None,
        show: Callable[[str | None], None],
        notify: Callable[[Text, bool], None],
    ) -> None:
        self._invitation = msgspec.json.encode(Invitation(invite))
        self._servers, self._proxy = servers, proxy
        self._show, self._notify = show, notify
        self._failures: dict[MailboxServer, MailboxError] = {}
        self._codes = 0

    async def run(self) -> None:
        with trio.move_on_after(60 * operators.PATIENCE_MINUTES) as waiting:
            await self._offer_codes()
        self._show(None)
        if waiting.cancelled_caught:
            why = Text("Nobody has come in {minutes} minutes.", minutes=operators.PATIENCE_MINUTES)
            self._notify(Text("{why} For a new code, leave and host again.", why=why), True)
        elif self._codes == MOST_CODES:
            self._notify(Text("No more codes at this table. Send the long invite, or host again."), True)

    async def _offer_codes(self) -> None:
        pauses, told = back_off(LONGEST_PAUSE, FIRST_PAUSE), False
        while self._codes < MOST_CODES and (servers := self._worth_asking()):
            before = self._codes
            await self._offer_one(servers)
            if self._codes > before:
                told = False
                continue
            if not told:
                told = True
                self._show(None)
                self._notify(self._why_no_code(), True)
            if self._worth_asking():
                await trio.sleep(next(pauses))

    def _worth_asking(self) -> list[MailboxServer]:
        """A server that refused us is left alone."""
        return [
            server
            for server in self._servers
            if server not in self._failures or isinstance(self._failures[server], MailboxDown)
        ]

    async def _offer_one(self, servers: list[MailboxServer]) -> None:
        """Offer the code of the first server that gives one, until it is spent."""
        attempts = [trio.CancelScope(relative_deadline=ASKING_SECONDS) for _ in servers]
        winner: list[trio.CancelScope] = []

        async def attempt(server: MailboxServer, scope: trio.CancelScope, over: trio.Event) -> None:
            def wins() -> bool:
                if not winner:
                    winner.append(scope)
                    scope.deadline = float("inf")
                    for other in attempts:
                        if other is not scope:
                            other.cancel()
                return scope in winner

            with scope:
                try:
                    await self._offer_at(server, wins)
                except MailboxError as error:
                    self._failures[server] = error
                    if scope in winner:
                        self._notify(Text("The code no longer works. {why}", why=error.text), True)
            if scope.cancelled_caught and not winner:
                self._failures[server] = MailboxDown(timed_out(server.address).text)
            over.set()

        async with trio.open_nursery() as nursery:
            for server, scope in zip(servers, attempts, strict=True):
                if not winner:
                    over = trio.Event()
                    nursery.start_soon(attempt, server, scope, over)
                    with trio.move_on_after(STAGGER_SECONDS):
                        await over.wait()

    async def _offer_at(self, server: MailboxServer, wins: Callable[[], bool]) -> None:
        async with claim_mailbox(server, self._proxy) as mailbox:
            assert mailbox.nameplate
            code = Code(server_number(server), mailbox.nameplate, random_words())
            wormhole = Wormhole(mailbox, code.password)
            await wormhole.start()  # Before the code is shown: a guest takes an empty mailbox for no table.
            if not wins():
                return
            self._codes += 1
            self._show(code.encode())
            if mailbox.motd:
                self._notify(says(server, mailbox.motd), False)
            await mailbox.receive("pake")
            self._notify(await self._answer(wormhole), True)

    async def _answer(self, wormhole: Wormhole) -> Text:
        """Say why the code was spent in vain. A guest who takes the seat cancels this."""
        with trio.move_on_after(ARRIVAL_SECONDS):
            try:
                await wormhole.agree()
            except WrongPassword:
                log("route", "code", "wrong guess")
                return Text("Somebody tried a wrong code, and was not let in. That code no longer works.")
            await wormhole.send("0", self._invitation)
            log("route", "code", "gave the invite")
            await trio.sleep_forever()
        log("route", "code", "nobody came")
        return Text("Somebody tried the code, but did not reach the table. That code no longer works.")

    def _why_no_code(self) -> Text:
        text = Text("No server could give a code. The long invite still works, by the routes that are up.")
        for server in self._servers:
            text = Text("{lines} {line}", lines=text, line=self._failures[server].text)
        return text
