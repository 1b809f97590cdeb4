"""A game's web page, with a made-up analysis: every card was a mistake, and every fifth tile brought luck."""

from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.analysis import SIGNS, Drew, Judgement, StepFinding, Swing, sum_up
from p2p_chicago.rules import Discard, Place
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.web.save import save_page


def save(source, path, reason="It is wiser."):
    replay = load_replay(Home.find(), str(source))
    history = list(enumerate(replay.recap.history))
    judged = [
        Judgement(step, played.before, played.move, Discard(played.move.plays), 0.2, Text(reason))
        for step, played in history
        if played.move.plays and not played.before.pending
    ]
    tiles = [(step, played.by) for step, played in history if isinstance(played.move, Place)]
    luck = [Swing(step, 0.2 * SIGNS[son], None, Drew(son, "raid")) for step, son in tiles[::5]]
    changes = {each.step: -0.2 * SIGNS[each.by] for each in judged} | {s.step: s.change for s in luck}
    chances = [0.5]
    for step, _played in history:
        chances.append(chances[-1] + changes[step] if step in changes else 0.5)
    analysis = sum_up(replay.recap, [StepFinding(min(max(chance, 0), 1)) for chance in chances])
    save_page(
        replay, replace(analysis, judgements=tuple(judged), swings=(*luck, *analysis.swings)), str(path)
    )
    return replay
