"""Games and keys put straight into a data folder."""

from p2p_chicago.storage.data_folder import Home, IdentityFile
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.journal import Journal
from p2p_chicago.storage.versioned_json import save
from tests.pair import IDENTITIES


def home_of(seat):
    """The test's data folder, given the key of that seat of a `Pair`."""
    home = Home.find()
    identity = IDENTITIES[seat]
    save(
        home.disk,
        home.folder / "identity.json",
        IdentityFile(private=identity.seed().hex(), public=identity.key),
    )
    return home


def store(home, pair, seat="host"):
    journal = Journal(home, pair.ledger.game, seat)
    journal.create(
        pair.entries[0], pair.secrets[seat].raw, ResumeInfo("host", {"bind": "127.0.0.1", "port": 0})
    )
    journal.rewrite(pair.entries)
    return Journal(home, pair.ledger.game, seat)
