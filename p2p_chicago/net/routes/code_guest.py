"""The guest's half of a code: trading it for the host's invite."""

from collections.abc import Callable

import msgspec
import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net.invite import Invite, parse_invite
from p2p_chicago.net.routes.code import Code
from p2p_chicago.net.routes.mailbox import Crowded, MailboxError, MailboxServer, says
from p2p_chicago.net.routes.tcp_dial import Proxy, timed_out
from p2p_chicago.net.routes.wormhole import Wormhole, WrongPassword, claim_mailbox
from p2p_chicago.text import Text

EXCHANGE_SECONDS = 13
#: A server that has just restarted may have forgotten the host, who is on their way back.
EMPTY_SECONDS = 2


class Invitation(msgspec.Struct):
    """The one message that the host sends under the code's key."""

    invite: str


def parse_invitation(plain: bytes) -> Invite:
    try:
        return parse_invite(msgspec.json.decode(plain, type=Invitation).invite)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, BadInput):
        raise ChicagoError(
            Text("The host's program sent an invite that yours cannot read. Both upgrade, then try again.")
        ) from None


async def fetch_invite(
    code: Code, server: MailboxServer, proxy: Proxy | None, notify: Callable[[Text, bool], None]
) -> Invite:
    try:
        invite = await _exchange(code, server, proxy, notify)
    except ChicagoError as error:
        log("route", "code", "failed:", error.text.template)
        raise
    log("route", "code", "gave an invite")
    return invite


async def _exchange(
    code: Code, server: MailboxServer, proxy: Proxy | None, notify: Callable[[Text, bool], None]
) -> Invite:
    too_slow = _unusable(timed_out(server.address).text)
    try:
        with trio.move_on_after(EXCHANGE_SECONDS):
            async with claim_mailbox(server, proxy, code.nameplate) as mailbox:
                if mailbox.motd:
                    notify(says(server, mailbox.motd), False)
                # The server lets anybody claim an unused number. Post nothing unless a host has.
                with trio.move_on_after(EMPTY_SECONDS) as empty:
                    await mailbox.receive("pake")
                if empty.cancelled_caught:
                    raise _no_table()
                too_slow = _no_answer()
                wormhole = Wormhole(mailbox, code.password)
                await wormhole.start()
                await wormhole.agree()
                return parse_invitation(await wormhole.receive("0"))
    except Crowded:
        raise _no_table() from None
    except MailboxError as error:
        raise _unusable(error.text) from None
    except WrongPassword:
        raise ChicagoError(
            Text("The words of this code are not the host's. Ask for the new code now on their screen.")
        ) from None
    raise too_slow


def _unusable(why: Text) -> ChicagoError:
    return ChicagoError(
        Text(
            "The code's server cannot be used. {why} Try again, or ask your friend for the long invite.",
            why=why,
        )
    )


def _no_table() -> ChicagoError:
    return ChicagoError(
        Text("No table has this code. A code works once: ask your friend for the one now on their screen.")
    )


def _no_answer() -> ChicagoError:
    return ChicagoError(
        Text("The host of this code does not answer. Ask your friend to host again, and for the new code.")
    )
