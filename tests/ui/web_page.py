"""A game's web page, with a made-up analysis in which every card was a mistake."""

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.rules import Discard
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.web.save import save_page


def save(source, path):
    replay = load_replay(Home.find(), str(source))
    history = replay.recap.history
    judged = [
        Judgement(step, played.by, played.move, Discard(played.move.plays), 0.2, Text("It is wiser."))
        for step, played in enumerate(history)
        if played.move.plays and not played.before.pending
    ]
    save_page(replay, Analysis((0.5,) * (len(history) + 1), tuple(judged)), str(path))
    return replay
