"""Data folders with games in them."""

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import Disk
from p2p_chicago.storage.game_meta import summarise
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.progress import add_progress
from tests.stored import store


class UnsyncedDisk(Disk):
    def sync(self, path):
        pass

    sync_folder = sync


def folder_with(path, pairs):
    """Léa's folder, with her side of each game."""
    home = Home(path, UnsyncedDisk())
    home.identity()
    home.change_settings(name="Léa", turns_played=3)
    add_progress(home)  # An empty folder would open on the offer of lessons.
    for pair in pairs:
        journal = store(home, pair)
        if not pair.ledger.turn:
            journal.finish(summarise(pair.referees["host"], "host"))
            journal.forget_secret()
    past_games(home)  # The first listing verifies each open game, once.
    return path
