"""Real matches and journals on simulated disks, with a link whose every message the test hands over."""

from p2p_chicago.fairplay.records import Entry
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Head
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.journal import Journal
from tests.pair import IDENTITIES
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.world import FOLDER
from tests.stored import store

TWIN, TRANSCRIPT = FILES = ".twin", ".jsonl"


class Device:
    """One player's computer, with the game open. It is also its match's end of the link."""

    def __init__(self, game, seat, contents):
        self.game = game
        self.seat = seat
        self.contents = contents
        self.outbox = []
        #: Every entry that this computer has put on a link.
        self.sent = []
        self.linked = False
        self.reopen()

    @classmethod
    def holding(cls, pair, seat):
        contents = DiskContents()
        store(Home(FOLDER, ForgetfulDisk(contents)), pair, seat)
        return cls(pair.ledger.game, seat, contents)

    def copy(self):
        return Device(self.game, self.seat, self.contents.copy())

    def reopen(self):
        """Start the program again, with no chance for the old one to write anything."""
        self.hang_up()
        self.disk = ForgetfulDisk(self.contents)
        journal = Journal(Home(FOLDER, self.disk), self.game, self.seat)
        self.match = Match.resume(journal, IDENTITIES[self.seat])

    @property
    def entries(self):
        return self.match.referee.entries

    @property
    def winner(self):
        """A seat, "draw", or None while the game is open."""
        outcome = self.match.outcome
        return outcome and (outcome.seat or "draw")

    def send(self, message):
        self.outbox.append(message)
        if isinstance(message, Entry):
            self.sent.append(message)

    def hang_up(self):
        self.linked = False

    def connect(self):
        self.outbox.clear()
        self.match.connect(self)
        self.linked = True

    def hears_list(self, hashes):
        """Link to an opponent who lists these hashes, and who is played by the test."""
        self.connect()
        self.receives(Head(self.game, tuple(hashes)))

    def receives(self, *messages):
        for message in messages:
            self.match.receive(message)

    def hears(self, other):
        """Receive the next message that the other has sent."""
        self.receives(other.outbox.pop(0))

    def moves(self, choice=0):
        """Make that one of the legal moves, if the program asks for one."""
        if self.match.must_decide():
            self.match.move(self.match.signer.view().legal_moves()[choice])

    def file(self, suffix):
        return self.contents.data(self.match.journal.path.with_suffix(suffix))

    def overwrite(self, suffix, data):
        self.contents.plant(self.match.journal.path.with_suffix(suffix), data)

    def tear(self, suffix, line):
        lines = self.file(suffix).splitlines()
        lines[line] = lines[line][:-20]
        self.overwrite(suffix, b"\n".join(lines) + b"\n")

    def syncs_from(self, other):
        for suffix in FILES:
            self.overwrite(suffix, other.file(suffix))


def exchange(one, other):
    """Hand over all that is on its way, and link again if either hangs up."""
    for _ in range(2000):
        if not (one.linked and other.linked):
            one.connect()
            other.connect()
        elif one.outbox:
            other.hears(one)
        elif other.outbox:
            one.hears(other)
        else:
            return
    raise RuntimeError("the two never come to rest")


def meet(one, other):
    one.hang_up()
    exchange(one, other)


def play(one, other, moves=100):
    """Meet, and make that many moves, or as many as the two programs ask for."""
    meet(one, other)
    for _ in range(moves):
        mover = next((device for device in (one, other) if device.match.must_decide()), None)
        if mover is None:
            return
        mover.moves()
        exchange(one, other)
