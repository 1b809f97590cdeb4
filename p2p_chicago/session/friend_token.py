"""The token by which two friends find each other again at a relay.

The listener sends theirs on each link, and the dialler keeps it in place of any other. So if either side
loses it, the next link gives both the same one again.
"""

import secrets
from collections.abc import Callable

from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.messages import FriendToken
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.last_meeting import LastMeeting, load_meeting, save_meeting
from p2p_chicago.text import Text


class TokenExchange:
    """On one link. A fault of the disk is told, and does not stop the game."""

    def __init__(self, config: SessionConfig, warn: Callable[[Text], None]) -> None:
        self._config, self._warn = config, warn
        self.taken = False

    def offer(self, channel: MessageChannel) -> None:
        """For the listener, once the dialler is admitted. The token is on our disk before it is sent."""
        if self.applies(channel):
            try:
                before = load_meeting(self._config.home, channel.peer.key)
                token = before.token if before else secrets.token_hex(32)
                self._save(channel, token)
            except StorageError as error:
                self._warn(error.text)
            else:
                channel.send(FriendToken(token))

    def receive(self, message: FriendToken, channel: MessageChannel) -> None:
        """Only the listener's first on a link counts, so that a peer cannot keep our disk busy."""
        if self.applies(channel) and not self._config.listening and not self.taken:
            self.taken = True
            try:
                self._save(channel, message.token)
            except StorageError as error:
                self._warn(error.text)

    def applies(self, channel: MessageChannel) -> bool:
        return channel.peer_reads(FriendToken) and self._config.is_friend(channel.peer.key)

    def _save(self, channel: MessageChannel, token: str) -> None:
        meeting = LastMeeting(token=token, resume_info=self._config.resume_info)
        save_meeting(self._config.home, channel.peer.key, meeting)
