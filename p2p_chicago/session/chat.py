"""Chat, at a rate that a person can read."""

from p2p_chicago.net.rate import Rate
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.events import LONGEST_CHAT, Notice, Player, Said
from p2p_chicago.session.messages import Chat
from p2p_chicago.text import Text, printable

WINDOW_SECONDS = 10
MOST_SENT = 10
#: More than we send, because a stalled link delivers an honest peer's lines all at once.
MOST_SHOWN = 30


class ChatRoom:
    def __init__(self, name: str, player: Player) -> None:
        self._name, self._player = printable(name), player
        self._sent, self._shown = Rate(MOST_SENT, WINDOW_SECONDS), Rate(MOST_SHOWN, WINDOW_SECONDS)
        self._warned = Rate(1, WINDOW_SECONDS)

    def say(self, text: str, channel: MessageChannel | None) -> None:
        text = printable(text).strip()
        if len(text) > LONGEST_CHAT:
            self._warn(Text("Not sent: a line of chat holds at most {most} characters.", most=LONGEST_CHAT))
        elif channel is None:
            self._warn(Text("Not sent: your opponent is not connected."))
        elif not self._sent.admits():
            self._warn(Text("Not sent: wait a few seconds between lines."))
        elif text:
            channel.send(Chat(text))
            self._player.notify(Said(self._name, text, mine=True))

    def hear(self, name: str, text: str) -> None:
        if self._shown.admits():
            self._player.notify(Said(printable(name), printable(text), mine=False))
        elif self._warned.admits():
            self._warn(Text("{name} is chatting too fast: some lines are not shown.", name=name))

    def _warn(self, text: Text) -> None:
        self._player.notify(Notice(text, warning=True))
