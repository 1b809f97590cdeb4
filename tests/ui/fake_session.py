"""A session with no protocol behind it: a fixed deal, and an opponent who plays at once.

python -m tests.ui.fake_session [SEED [MOVES [LANGUAGE]]]   shows it on the full screen
"""

import random
import sys

import trio
from msgspec.structs import replace

from p2p_chicago.rules import RIVAL, STANDARD, Discard, Game
from p2p_chicago.session.events import Began, Ended, Leave, Met, Said, Say, SessionResult, Updated
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text

NAMES = {"tony": "Léa", "tino": "Tom"}
CHOSEN = replace(STANDARD, start="chosen")


def some_move(view, chance):
    """Any legal move; a card is played rather than discarded, each kind as likely as another."""
    moves = [move for move in view.legal_moves() if not isinstance(move, Discard)] or view.legal_moves()
    word = chance.choice(sorted({move.word for move in moves}))
    return chance.choice([move for move in moves if move.word == word])


class FakeSession:
    def __init__(self, seed=1, moves=0, *, names=NAMES, ruleset=STANDARD, you="tony", score=None):
        self._chance = random.Random(seed)
        self.game = Game.deal(ruleset, self._chance.randrange)
        self.names, self.you, self.score = names, you, score or Score(2, 1)
        #: What the player has answered and asked for.
        self.moves, self.intents = [], []
        while len(self.game.history) < moves and not self.game.over:
            self.play_for_actor()

    def play_for_actor(self):
        self.game.play(some_move(self.game.view(), self._chance))

    @classmethod
    def at(cls, wanted):
        """The first game in which the player has a decision whose view is `wanted`, at that moment."""
        for seed in range(100):
            fake = cls(seed)
            while not fake.game.over:
                if fake.game.position.actor == fake.you and wanted(fake.game.view()):
                    return fake
                fake.play_for_actor()
        raise AssertionError("no game has such a moment")

    async def __call__(self, player):
        player = player if isinstance(player, TrackedPlayer) else TrackedPlayer(player)
        player.notify(Met(self.names[RIVAL[self.you]], "ab12 cd34", Text("directly")))
        player.notify(Began("5eed" * 16, self.you, self.names, False, Score(1, 1)))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._play, player)
            while not isinstance(intent := await player.next_intent(), Leave):
                self.intents.append(intent)
                if isinstance(intent, Say):
                    player.notify(Said(self.names[self.you], intent.text, mine=True))
            nursery.cancel_scope.cancel()
        return SessionResult("finished" if self.game.over else "unfinished", "5eed" * 16)

    async def _play(self, player):
        game = self.game
        player.notify(Updated(game.view(self.you)))
        while not game.over:
            if game.position.actor == self.you:
                self.moves.append(await player.choose(game.view()))
                game.play(self.moves[-1])
            else:
                self.play_for_actor()
            player.notify(Updated(game.view(self.you)))
        path = f"/home/lea/p2p-chicago/games/{'5eed' * 16}.host.jsonl"
        winner = game.position.leader
        player.notify(
            Ended("5eed" * 16, self.you, self.names, winner, None, game.recap(), path, 101, self.score)
        )


def trading():
    """Léa holds Raid, Trade and Bribe, in the middle of a game."""
    return FakeSession(30, 38)


def reacting(*, raid):
    return FakeSession.at(lambda view: view.position.pending and ("raid" in view.hand) == raid)


def main(seed="1", moves="0", language="en"):
    from p2p_chicago.language.i18n import set_language
    from p2p_chicago.storage.data_folder import Home
    from p2p_chicago.ui.frontend import GameOptions
    from p2p_chicago.ui.launch import run_frontend
    from p2p_chicago.ui.preferences import Preferences
    from p2p_chicago.ui.terminal.output import Display, prepare_output

    set_language(language)
    fake, preferences = FakeSession(int(seed), int(moves)), Preferences(Home.find())
    display = Display(ascii=prepare_output(False))
    run_frontend(display, lambda frontend: frontend.run(fake, preferences, GameOptions()))


if __name__ == "__main__":
    main(*sys.argv[1:])
