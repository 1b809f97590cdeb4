"""When a link counts as silent. Time is virtual."""

import pytest
import trio

from p2p_chicago.net.link.silence import Silence


async def seconds_until_silent(gaps):
    silence = Silence()
    for gap in gaps:
        with silence.until_a_frame():
            await trio.sleep(gap)
    with silence.until_a_frame():
        began = trio.current_time()
        await silence.lasts()
    return trio.current_time() - began


@pytest.mark.parametrize(
    ("gaps", "seconds"), [([], 2), ([1, 0, 1], 2), ([1, 3, 1], 5), ([20], 6), ([3] + [1] * 30, 2)]
)
async def test_a_line_that_has_stalled_of_late_is_given_longer(autojump_clock, gaps, seconds):
    assert await seconds_until_silent(gaps) == seconds


async def test_a_peer_whom_we_are_not_reading_is_not_silent(autojump_clock):
    with trio.move_on_after(100) as waiting:
        await Silence().lasts()
    assert waiting.cancelled_caught
