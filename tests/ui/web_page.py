"""A game's web page, with a made-up analysis: every card was a mistake, and every fifth tile brought luck."""

from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.advice import sum_up
from p2p_chicago.bots.analysis import Drew, Finding, Judgement, Swing
from p2p_chicago.rules import Discard, Place
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.web.save import save_page


def save(source, path):
    replay = load_replay(Home.find(), str(source))
    history = list(enumerate(replay.recap.history))
    judged = [
        Judgement(step, played.by, played.move, Discard(played.move.plays), 0.2, Text("It is wiser."))
        for step, played in history
        if played.move.plays and not played.before.pending
    ]
    tiles = [(step, played.by) for step, played in history if isinstance(played.move, Place)]
    luck = [Swing(step, 0.2, None, Drew(son, "raid")) for step, son in tiles[::5]]
    even = sum_up(replay.recap, [Finding(0.5, 0.5)] * (len(history) + 1))
    save_page(replay, replace(even, judgements=tuple(judged), swings=(*luck, *even.swings)), str(path))
    return replay
