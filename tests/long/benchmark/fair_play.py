"""What sealing, signing and verifying cost."""

import statistics
import subprocess
import sys

from p2p_chicago.fairplay.encoding import decode, encode, entry_hash
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.piles import Pile, seal
from p2p_chicago.fairplay.secret_shuffle import Secret
from tests.launcher import CHICAGO
from tests.long.benchmark.measure import VERIFY_FLOOR, best, process, show, show_ratio, status_kb
from tests.pair import IDENTITIES, Pair

MENTAL_POKER = """
require('secp256k1/bindings');  // fail rather than time the pure JavaScript fallback
const mp = require('mental-poker');
const shuffled = deck => deck.map(card => [Math.random(), card]).sort((a, b) => a[0] - b[0]).map(p => p[1]);
function work() {
  const config = mp.createConfig(18), players = [mp.createPlayer(config), mp.createPlayer(config)];
  const cards = mp.createDeck(players.map(player => player.cardCodewordFragments));
  let deck = cards;
  for (const { keyPairs } of players) deck = mp.encryptDeck(shuffled(deck), keyPairs[18].privateKey);
  for (const { keyPairs } of players)
    deck = mp.encryptDeck(mp.decryptDeck(deck, keyPairs[18].privateKey), keyPairs.map(k => k.privateKey));
  for (let draw = 0; draw < 15; draw++) {
    const card = mp.decryptCard(deck[draw], players.map(player => player.keyPairs[draw].privateKey));
    if (!cards.some(known => known.equals(card))) throw new Error('a card did not open');
  }
}
const timed = () => { const start = performance.now(); work(); return performance.now() - start; };
const times = Array.from({ length: 60 }, timed);
console.log(Math.min(...times) / 1000);
"""


def checks_of(entries):
    keys = {seat: PublicKey(identity.key) for seat, identity in IDENTITIES.items()}
    signed = [(keys[entry.body.seat], entry_hash(entry.body), entry.signature) for entry in entries]
    return lambda: [key.signed("sign-entry", hashed, signature) for key, hashed, signature in signed]


def deck(options):
    def deal():
        openings = Secret.generate().openings("host-deck", 18)
        pile = Pile("11" * 32, seal("11" * 32, "host-deck", openings))
        for slot in Secret.generate().cuts("host-deck", 18)[:15]:
            pile = pile.cut(slot).spend(slot).open(openings[slot])

    (ours,) = best(deal, repeats=500)
    figure = f"{ours * 1000:.2f} ms; the peer was not run"
    if options.mental_poker:
        peer = float(subprocess.check_output(["node", "-e", MENTAL_POKER], cwd=options.mental_poker))
        figure = f"{peer / ours:.0f}x faster  ({ours * 1000:.2f} ms, peer {peer * 1000:.1f} ms)"
    show("a deck sealed, 15 draws opened and checked", figure, "at least 20x")


def protocol(_options):
    game = Pair().play()
    moves, check = [played.move for played in game.ledger.recap().history], checks_of(game.entries)

    def play():
        pair, script = Pair(), iter(moves)
        while pair.ledger.turn:
            author, other = pair.author, "guest" if pair.author.seat == "host" else "host"
            entry = author.routine() or author.decide(next(script))
            pair.referees[author.seat].take(entry)
            pair.referees[other].take(decode(encode(entry)))

    def ed25519():
        for _ in game.entries:
            IDENTITIES["host"].sign("sign-entry", bytes(32))
        check()
        check()

    show_ratio("a whole game's protocol, both peers", *best(play, ed25519), 3)
    show("its transcript", f"{len(game.transcript()) / 1000:.1f} KB", "under 80 KB")


def verify(options):
    files = [options.scratch / f"{seed}.jsonl" for seed in range(1000)]
    pairs = (Pair(seed).play() for seed in range(len(files)))
    entries = []
    for path, pair in zip(files, pairs, strict=True):
        path.write_bytes(pair.transcript())
        entries.append(len(pair.entries))
    one, floor = best(process(*CHICAGO, "verify", files[0]), process(sys.executable, "-c", VERIFY_FLOOR))
    show_ratio("chicago verify FILE, a whole process", one, floor, 2)

    runs = {count: process(*CHICAGO, "verify", "--json", *files[:count]) for count in (1, 100, 1000)}
    check = checks_of(pair.entries)
    one, hundred, thousand, checks = best(*runs.values(), lambda: [check() for _ in range(100)], repeats=3)
    each = (thousand - one) / 999
    show_ratio("verify, each further game", each, checks / 100 * statistics.mean(entries) / entries[-1], 2)
    show("  at 1,000 files against at 100", f"{each / ((hundred - one) / 99):.2f}x a game", "linear")
    peaks = [peak_kb("verify", "--json", *files[:count]) for count in (100, 1000)]
    show("  memory for each further game", f"{(peaks[1] - peaks[0]) / 900:.1f} KB", "a small summary")


def peak_kb(*arguments):
    """The child's own high-water mark: `getrusage` would count what it inherited from us."""
    program = "from p2p_chicago.cli.main import main; main(); print(open('/proc/self/status').read())"
    return status_kb(subprocess.check_output([sys.executable, "-c", program, *arguments], text=True), "VmHWM")
