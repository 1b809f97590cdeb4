"""The player's record against each level."""

from contextlib import suppress

from p2p_chicago.app.play import computer_home
from p2p_chicago.bots.levels import LADDER
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.history import Score, past_games, score


def ladder_record(home: Home) -> dict[str, Score]:
    """The player's score against each level of the computer.

    A level is recognised by its key, since a person could take a bot's name.
    """
    games = past_games(home)
    record = dict.fromkeys(LADDER, Score())
    for level in LADDER:
        with suppress(StorageError):  # The error is shown when that level is played.
            key = computer_home(home, level).own_key()
            record[level] = score(game for game in games if game.summary.opponent_key == key)
    return record
