"""A game in which a hint was taken."""

from p2p_chicago.session.events import Ended, Resign, TookHint
from p2p_chicago.storage.history import Score
from tests.session.harness import ScriptedPlayer, settle


async def test_a_win_with_a_hint_beats_no_level_even_after_a_break(harness, autojump_clock):
    lea, tom = await harness.both(0)
    lea.asks(TookHint())
    await settle()
    await harness.leave(lea, tom)
    lea, tom = (harness.seat(seat, ScriptedPlayer(0), resume=True) for seat in ("host", "guest"))
    await settle()
    tom.asks(Resign())
    await settle()
    (ended,) = lea.saw(Ended)
    assert ended.score == Score(won_with_hints=1) and ended.hinted
    assert tom.saw(Ended)[0].score == Score(lost=1)
