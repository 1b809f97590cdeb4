"""The host's half of a code: getting one, and giving the invite to whoever knows it.

We take a number at the first mailbox server that answers, add three words, and post our half of the key
exchange before the code is shown. Whoever answers gets one guess. A wrong one spends the code, and a new one
is fetched. A right one gets the invite, and if that guest then fails to arrive, the same code is offered
again.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.retry import BackOff, again_after_changes
from p2p_chicago.net.servers import operators
from p2p_chicago.net.servers.code import Code, random_words, server_number
from p2p_chicago.net.servers.code_guest import Invitation
from p2p_chicago.net.servers.mailbox import Mailbox
from p2p_chicago.net.servers.mailbox_connection import MailboxError, Occupied, says
from p2p_chicago.net.servers.wormhole import Wormhole, WrongPassword
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.unreachable import SEE_DOCTOR, OwnNetwork, Unreachable
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import first_success
from p2p_chicago.text import Text

#: Each wrong guess spends a code. After this many, no more are offered.
MOST_GUESSES = 3
#: The head start of each server over the next. One that is up has mostly answered by then.
STAGGER_SECONDS = 1.5
#: A guest sends its proof just after its first message, so this allows for losing the connection in between.
PROOF_SECONDS = 8
#: A guest who has the invite needs eight round trips to be seated. After this long, the code is offered
#: again.
ARRIVAL_SECONDS = 4
#: The pauses between tries to take the code's number again. They outlast the last guest's goodbye to the
#: server, which frees that number.
RELEASE_PAUSES = (0, 1, 2, 3)
#: A server picks among few numbers, so it may give the same again.
TRIES_FOR_A_NEW_NUMBER = 10
#: The pauses while no server gives a code. They come to about a dozen calls in the quarter of an hour.
FIRST_PAUSE = 5
LONGEST_PAUSE = 120

_NOT_REACHED = Text("Somebody tried the code, but did not reach the table. That code no longer works.")


class CodeOffer:
    """Keeps a code on the host's screen until cancelled. `show` takes each one, or None for no code."""

    def __init__(
        self,
        invite: str,
        servers: list[WebServer],
        proxy: Proxy | None,
        show: Callable[[str | None], None],
        notify: Notify,
        on_late_guest: Callable[[], None],
    ) -> None:
        self._on_late_guest = on_late_guest
        self._invitation = msgspec.json.encode(Invitation(invite))
        self._servers = servers
        self._proxy = proxy
        self._show = show
        self._notify = notify
        self._failures: dict[WebServer, ChicagoError] = {}
        self._numbers: set[tuple[WebServer, int | None]] = set()
        self._guesses = 0

    async def run(self) -> None:
        with trio.move_on_after(60 * operators.PATIENCE_MINUTES) as waiting:
            await self._offer_codes()
        self._show(None)
        if waiting.cancelled_caught:
            why = Text("Nobody has come in {minutes} minutes.", minutes=operators.PATIENCE_MINUTES)
            self._notify(Text("{why} For a new code, leave and host again.", why=why), warning=True)
        elif self._guesses == MOST_GUESSES:
            self._notify(
                Text("No more codes at this table. Send the long invite, or host again."), warning=True
            )

    async def _offer_codes(self) -> None:
        back_off = BackOff(LONGEST_PAUSE)
        while self._guesses < MOST_GUESSES and (
            mailbox := await again_after_changes(self._keep_asking, _close)
        ):
            try:
                why = await self._offer(mailbox)
            except Occupied:
                why = _NOT_REACHED
            except (MailboxError, Unreachable) as error:
                self._failures[mailbox.server] = error
                why = Text("The code no longer works. {why}", why=error.text)
            self._notify(why, warning=True)
            await back_off.pause()

    async def _keep_asking(self) -> Mailbox | None:
        """A new mailbox, at the first server to give one. None once they have all refused us."""
        back_off = BackOff(LONGEST_PAUSE, FIRST_PAUSE)
        told = None
        while servers := [
            each for each in self._servers if not isinstance(self._failures.get(each), MailboxError)
        ]:
            with suppress(MailboxError, Unreachable):
                return await first_success(
                    [(STAGGER_SECONDS, partial(self._ask, each)) for each in servers], _close
                )
            self._show(None)
            own = [failure for failure in self._failures.values() if isinstance(failure, OwnNetwork)]
            ours = own[0] if len(own) == len(self._failures) else None
            if told is not type(ours):
                told = type(ours)
                self._notify(ours.in_full if ours else self._why_no_code(), warning=True)
            if any(isinstance(failure, Unreachable) for failure in self._failures.values()):
                await back_off.pause(ours)
        return None

    async def _ask(self, server: WebServer) -> Mailbox:
        """Open a mailbox under a new number, or a guest who retypes the old code would spend this one too."""
        for tries_left in reversed(range(TRIES_FOR_A_NEW_NUMBER)):
            mailbox = Mailbox(server, self._proxy)
            try:
                await mailbox.open()
            except (MailboxError, Unreachable) as error:
                self._failures[server] = error
                raise
            if (server, mailbox.nameplate) not in self._numbers or not tries_left:
                break
            await mailbox.aclose()
        return mailbox

    async def _offer(self, mailbox: Mailbox) -> Text:
        """Offer one code until it is spent, and return why. A guest who takes the seat cancels this."""
        assert mailbox.nameplate
        self._numbers.add((mailbox.server, mailbox.nameplate))
        code = Code(server_number(mailbox.server), mailbox.nameplate, random_words())
        motd = mailbox.motd
        while True:
            async with mailbox.listening():
                wormhole = Wormhole(mailbox, code.password)
                # This comes before the code is shown, since a guest takes an empty mailbox for no table.
                await wormhole.start()
                await mailbox.until_stored("pake")
                self._show(code.encode())
                if motd:
                    self._notify(says(mailbox.server, motd))
                    motd = None
                await mailbox.receive("pake")
                if why := await self._answer(wormhole):
                    return why
            # They knew the code, so offering it again gives a stranger no further guess.
            mailbox = await self._open_again(mailbox)

    async def _answer(self, wormhole: Wormhole) -> Text | None:
        self._guesses += 1  # The guess is counted before the guest can learn anything, however this ends.
        try:
            with trio.fail_after(PROOF_SECONDS):
                await wormhole.agree()
        except WrongPassword:
            log("route", "code", "wrong guess")
            return Text("Somebody tried a wrong code, and was not let in. That code no longer works.")
        except trio.TooSlowError:
            log("route", "code", "nobody came")
            return _NOT_REACHED
        self._guesses -= 1
        await wormhole.send("0", self._invitation)
        log("route", "code", "gave the invite")
        await trio.sleep(ARRIVAL_SECONDS)
        self._on_late_guest()
        return None

    async def _open_again(self, last: Mailbox) -> Mailbox:
        """Open the same number again, as the same side. The server refuses until the last guest has left."""
        for pause in RELEASE_PAUSES:
            await trio.sleep(pause)
            mailbox = Mailbox(last.server, self._proxy, last.nameplate, last.side)
            with suppress(Occupied):
                await mailbox.open()
                return mailbox
        raise Occupied(_NOT_REACHED)

    def _why_no_code(self) -> Text:
        text = Text("No server could give a code. The long invite still works, by the routes that are up.")
        for line in (*(failure.text for failure in self._failures.values()), SEE_DOCTOR):
            text = Text("{lines} {line}", lines=text, line=line)
        return text


async def _close(mailbox: Mailbox | None) -> None:
    if mailbox:
        await mailbox.aclose()
