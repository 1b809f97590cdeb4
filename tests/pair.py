"""Two signers and their referees, wired together in memory. Everything follows from a seed."""

import hashlib
import random

from p2p_chicago.bots import strategies
from p2p_chicago.fairplay.encoding import decode, encode
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.records import SEATS, Party
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import Signer, offer_entry
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.rules import STANDARD


def derived(*words):
    return hashlib.sha256(repr(words).encode()).digest()


IDENTITIES = {seat: Identity(derived("identity", seat)) for seat in SEATS}
NAMES = {"host": "Léa", "guest": "Tom"}


class Pair:
    def __init__(self, seed=0, ruleset=STANDARD, secrets=(), names=NAMES, identities=IDENTITIES):
        self.identities = identities
        self.secrets = {seat: Secret(derived("secret", seed, seat)) for seat in SEATS} | dict(secrets)
        self.random = random.Random(seed)
        host, guest = (
            Party(identities[seat].key, names[seat], derived("nonce", seed, seat).hex()) for seat in SEATS
        )
        first = offer_entry(identities["host"], self.secrets["host"], ruleset, host, guest)
        self.referees = {seat: Referee(first) for seat in SEATS}
        self.signers = {
            seat: Signer(identities[seat], seat, self.secrets[seat], self.referees[seat]) for seat in SEATS
        }

    @property
    def ledger(self):
        return self.referees["host"].ledger

    @property
    def entries(self):
        return self.referees["host"].entries

    @property
    def author(self):
        return self.signers[self.ledger.turn[0]]

    def choose(self, view):
        # Only `random()` is promised to give the same numbers in every Python.
        moves = view.legal_moves()
        return moves[int(self.random.random() * len(moves))]

    def next_entry(self):
        """What the rightful author would write, not yet sent."""
        return self.author.routine() or self.author.decide(self.choose(self.author.view()))

    def send(self, record):
        self.referees["host"].take(record)
        self.referees["guest"].take(decode(encode(record)))

    def play(self, until=lambda pair: False):
        while self.ledger.turn and not until(self):
            self.send(self.next_entry())
        return self

    def transcript(self):
        return dump(self.entries)


class SoundPair(Pair):
    """Both play as the level `normal`."""

    def choose(self, view):
        return strategies.decide("normal", view, 0)


def entries(count):
    return lambda pair: len(pair.entries) >= count


def phase(name):
    return lambda pair: pair.ledger.turn[1] == "decide" and pair.ledger.position.phase == name


def ended(pair):
    return pair.ledger.ended
