"""The guest's side of a short code: using it to fetch the host's invite from a mailbox server."""

import msgspec
import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net.invite import Invite, parse_invite
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.retry import BackOff
from p2p_chicago.net.servers.code import Code
from p2p_chicago.net.servers.mailbox import Mailbox
from p2p_chicago.net.servers.mailbox_connection import MailboxError, Occupied, says
from p2p_chicago.net.servers.wormhole import Wormhole, WrongPassword
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.unreachable import SEE_DOCTOR, Intercepted, Offline, OwnNetwork, Unreachable
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text

#: How long to wait for the host's computer: time to phone a host whose laptop is asleep or offline.
HOST_SECONDS = 60
#: How long to keep retrying when our own network fails: time to rejoin the Wi-Fi, or to sign in to it.
_MENDING_SECONDS: dict[type[Unreachable], int] = {Offline: 20, Intercepted: 300}
#: A host who is there answers in two round trips, so after this long the guest is told that we are waiting.
SLOW_SECONDS = 3
#: The pauses between tries at a code. If another guest took it and never came, the host offers it again after
#: four seconds.
FIRST_PAUSE = 1
LONGEST_PAUSE = 4
#: How long to wait at an empty mailbox: after a server restart, the host may be about to reconnect.
EMPTY_SECONDS = 2

_WAITING = Text("Waiting for your friend's computer. If their screen shows a new code, use that one.")


class Invitation(msgspec.Struct):
    """The host's only message to the guest, encrypted with the key that they derived from the code."""

    invite: str


def parse_invitation(plain: bytes) -> Invite:
    try:
        return parse_invite(msgspec.json.decode(plain, type=Invitation).invite)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, BadInput):
        raise ChicagoError(
            Text("The host's program sent an invite that yours cannot read. Both upgrade, then try again.")
        ) from None


def guest_side(nameplate: int) -> str:
    """The id ("side") that every guest uses at this mailbox.

    The server allows only two ids, so a second guest with its own would block the mailbox without the host
    knowing.
    """
    return f"{nameplate:016x}"


async def fetch_invite(
    code: Code, server: WebServer, proxy: Proxy | None, notify: Notify, closing: trio.Nursery
) -> Invite:
    """Use the code to fetch the host's invite.

    The mailbox is closed by a task in the nursery `closing`, so that the caller need not wait for that.
    """
    told: set[Text] = set()

    def tell_once(text: Text, *, warning: bool = False) -> None:
        if text not in told:
            told.add(text)
            notify(text, warning=warning)

    try:
        invite = await _keep_asking(code, server, proxy, tell_once, closing)
    except ChicagoError as error:
        log("route", "code", "failed:", error.text.template)
        raise
    log("route", "code", "gave an invite")
    return invite


async def _keep_asking(
    code: Code, server: WebServer, proxy: Proxy | None, notify: Notify, closing: trio.Nursery
) -> Invite:
    back_off = BackOff(LONGEST_PAUSE, FIRST_PAUSE)
    began = trio.current_time()
    with trio.move_on_after(HOST_SECONDS) as waiting:
        while True:
            try:
                return await _exchange(code, server, proxy, notify, closing)
            # Another guest came first. The host offers the code again if they do not arrive.
            except Occupied:
                notify(_WAITING)
            except Unreachable as failure:
                if trio.current_time() >= began + _MENDING_SECONDS.get(type(failure), 0):
                    raise _unusable(failure) from None
                notify(failure.in_full, warning=True)
                waiting.relative_deadline = HOST_SECONDS
            except MailboxError as error:
                raise _unusable(error) from None
            except WrongPassword:
                raise ChicagoError(
                    Text(
                        "The words of this code are not the host's. Ask for the new code now on their screen."
                    )
                ) from None
            await back_off.pause()
    raise ChicagoError(
        Text("Your friend's computer does not answer. Ask them to check its connection, and for their code.")
    )


async def _exchange(
    code: Code, server: WebServer, proxy: Proxy | None, notify: Notify, closing: trio.Nursery
) -> Invite:
    async def say_if_slow() -> None:
        await trio.sleep(SLOW_SECONDS)
        notify(_WAITING)

    mailbox = Mailbox(server, proxy, code.nameplate, guest_side(code.nameplate))
    # Until we use the code, neither release nor close the mailbox, so that another guest or our own next try
    # can still use it.
    mailbox.releases = mailbox.closes = False
    await mailbox.open()
    async with mailbox.listening(closing), background() as nursery:
        if mailbox.motd:
            notify(says(server, mailbox.motd))
        # The server opens a mailbox for any number, even an unused one. So wait for the host's first message
        # before posting ours.
        with trio.move_on_after(EMPTY_SECONDS) as empty:
            await mailbox.receive("pake")
        # From here on we close the mailbox when done. If it was empty we do not give up its number, which we
        # could not claim again if the host comes back.
        mailbox.closes = True
        mailbox.releases = not empty.cancelled_caught
        if empty.cancelled_caught:
            raise ChicagoError(
                Text("No table has this code. Ask your friend for the one now on their screen.")
            )
        nursery.start_soon(say_if_slow)
        wormhole = Wormhole(mailbox, code.password)
        await wormhole.start()
        await wormhole.agree()
        plain = await wormhole.receive("0")
    return parse_invitation(plain)


def _unusable(failure: ChicagoError) -> ChicagoError:
    if isinstance(failure, OwnNetwork):
        why = failure.in_full
    else:
        why = Text(
            "The code's server cannot be used. {why} Try again, or ask your friend for the long invite.",
            why=failure.text,
        )
    return ChicagoError(Text("{lines}\n{line}", lines=why, line=SEE_DOCTOR))
