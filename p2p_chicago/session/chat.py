"""Rate-limited chat. A line written while the opponent is away is saved, and sent when they are back."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from p2p_chicago.net.rate_limit import Rate
from p2p_chicago.session.channel_and_ping import MessageChannel
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import LONGEST_CHAT, Notice, Player, Said
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Chat, ChatMessage, KeptLine, Receipt
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.text import Text, printable

#: We send at most ten lines in ten seconds, since nobody types faster than a line a second.
WINDOW_SECONDS = 10
MOST_SENT = 10
MOST_KEPT = 20
#: The most lines shown per window. It exceeds `MOST_SENT`, since saved or delayed lines arrive all at once.
MOST_SHOWN = MOST_SENT + MOST_KEPT


class ChatRoom:
    def __init__(self, config: SessionConfig, player: Player) -> None:
        self._config = config
        self._player = player
        self._sent = Rate(MOST_SENT, WINDOW_SECONDS)
        self._shown = Rate(MOST_SHOWN, WINDOW_SECONDS)
        self._our_name = config.name
        self._their_name: str | None = None
        self._warned = Rate(1, WINDOW_SECONDS)
        #: The ids of our lines saved for later delivery that our own player has been shown in this session.
        self._echoed: set[str] = set()

    def use_names_of(self, match: Match | None) -> None:
        """Label chat with the names signed into the game, so that a renamed player never shows under two."""
        self._our_name = match.ledger.offer.party(match.seat).name if match else self._config.name
        self._their_name = match.opponent.name if match else None

    def say(self, text: str, channel: MessageChannel | None, opponent_key: str | None) -> None:
        text = printable(text).strip()
        if len(text) > LONGEST_CHAT:
            self._warn(Text("Not sent: a line of chat holds at most {most} characters.", most=LONGEST_CHAT))
        elif not text:
            return
        elif (channel is None or channel.quiet) and opponent_key and (kept := self._kept(opponent_key)):
            self._keep(text, kept)
            if channel:  # The connection is silent but may still work, so try sending now too.
                self.send_kept(channel)
        elif channel is None:
            self._warn(Text("Not sent: your opponent is not connected."))
        elif not self._sent.admits():
            self._warn(Text("Not sent: wait a few seconds between lines."))
        else:
            channel.send(Chat(text))
            self._player.notify(Said(printable(self._our_name), text, mine=True))

    def send_kept(self, channel: MessageChannel) -> None:
        if kept := self._kept(channel.peer.key):
            with self._despite_the_disk():
                for id, text in kept.read().unsent:
                    if self._config.policy.plays_alone:
                        self._echo(id, text)
                    channel.send(KeptLine(id, text))

    def receive(self, message: ChatMessage, channel: MessageChannel) -> None:
        name = self._their_name or channel.peer.name
        kept = self._kept(channel.peer.key)
        with self._despite_the_disk():
            match message:
                case Chat(text):
                    self._show(name, text)
                case KeptLine(id, text) if kept:
                    if id not in kept.read().shown:
                        if not self._show(name, text):
                            return
                        kept.note_shown(id)
                    channel.send(Receipt(id))
                case Receipt(id) if kept:
                    kept.delivered(id)

    def _kept(self, key: str) -> KeptChat | None:
        return KeptChat(self._config.home, key) if self._config.is_friend(key) else None

    def _keep(self, text: str, kept: KeptChat) -> None:
        with self._despite_the_disk():
            if len(kept.read().unsent) >= MOST_KEPT:
                self._warn(Text("Not kept: {most} lines already wait for your opponent.", most=MOST_KEPT))
                return
            kept.keep(id := secrets.token_hex(16), text)
            self._echo(id, text)
            self._player.notify(Notice(Text("Your message is kept, and goes when your opponent is back.")))

    def _echo(self, id: str, text: str) -> None:
        if id not in self._echoed:
            self._echoed.add(id)
            self._player.notify(Said(printable(self._our_name), printable(text), mine=True))

    def _show(self, name: str, text: str) -> bool:
        if self._shown.admits():
            self._player.notify(Said(printable(name), printable(text), mine=False))
            return True
        if self._warned.admits():
            self._warn(Text("{name} is chatting too fast: some lines are not shown.", name=name))
        return False

    @contextmanager
    def _despite_the_disk(self) -> Iterator[None]:
        """Turn a storage error into a warning, since chat is not worth stopping a game for."""
        try:
            yield
        except StorageError as error:
            if self._warned.admits():
                self._warn(error.text)

    def _warn(self, text: Text) -> None:
        self._player.notify(Notice(text, warning=True))
