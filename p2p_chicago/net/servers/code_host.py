"""The host's side of a short code: getting one, and giving the invite to whoever knows it.

We take a number at the first mailbox server that answers, add three words, and post our half of the key
exchange before the code is shown. Whoever answers gets one guess at the words. A wrong guess uses up the
code, and a new one is fetched. A right guess gets the invite, and if that guest then fails to connect, the
same code is offered again.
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

#: Each wrong guess uses up a short code. After this many wrong guesses, no more codes are offered.
MOST_GUESSES = 3
#: How long to wait for one mailbox server before also asking the next. A working one is usually faster.
STAGGER_SECONDS = 1.5
#: How long a guest has to prove that they know the code. The proof normally follows their first message at
#: once, so this allows for one reconnection.
PROOF_SECONDS = 8
#: If a guest who got the invite has not connected after this long, the code is offered again. Connecting
#: takes eight round trips.
ARRIVAL_SECONDS = 4
#: The pauses between tries to claim the same code's number again. The server frees the number only when the
#: previous guest has closed the mailbox.
RELEASE_PAUSES = (0, 1, 2, 3)
#: How often to ask for a number that we have not used yet. A server has few, so it may repeat one.
TRIES_FOR_A_NEW_NUMBER = 10
#: The pauses between tries while no server gives a code. They make about a dozen calls in 15 minutes.
FIRST_PAUSE = 5
LONGEST_PAUSE = 120

_NOT_REACHED = Text("Somebody tried the code, but did not reach the table. That code no longer works.")


class CodeOffer:
    """Keeps a short code on the host's screen until cancelled. `show` is called with each code, or None."""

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
        """Open a mailbox under an unused number, so that retyping an old code cannot use up the new one."""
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
        """Offer one code until it is used up, and return the reason.

        This is cancelled once a guest is let in.
        """
        assert mailbox.nameplate
        self._numbers.add((mailbox.server, mailbox.nameplate))
        code = Code(server_number(mailbox.server), mailbox.nameplate, random_words())
        motd = mailbox.motd
        while True:
            async with mailbox.listening():
                wormhole = Wormhole(mailbox, code.password)
                # Post our first message before showing the code: a guest who finds the mailbox empty gives
                # up.
                await wormhole.start()
                await mailbox.until_stored("pake")
                self._show(code.encode())
                if motd:
                    self._notify(says(mailbox.server, motd))
                    motd = None
                await mailbox.receive("pake")
                if why := await self._answer(wormhole):
                    return why
            # The guest knew the code but did not connect. Offering it again gives a stranger no extra guess.
            mailbox = await self._open_again(mailbox)

    async def _answer(self, wormhole: Wormhole) -> Text | None:
        self._guesses += 1  # Count the guess first, so that it counts even if the guest hangs up halfway.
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
        """Reopen the mailbox `last` with the same number and id.

        The server refuses until the guest has left.
        """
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
