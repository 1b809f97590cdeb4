"""Games put straight into a data folder."""

from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.journal import Journal


def store(home, pair, seat="host"):
    journal = Journal(home, pair.table.game, seat)
    journal.create(
        pair.entries[0], pair.secrets[seat].raw, ResumeInfo("host", {"bind": "127.0.0.1", "port": 0})
    )
    journal.rewrite(pair.entries)
    return Journal(home, pair.table.game, seat)
