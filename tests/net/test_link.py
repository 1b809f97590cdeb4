import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st
from trio.testing import lockstep_stream_pair, memory_stream_pair, wait_all_tasks_blocked

from p2p_chicago.net.link.frames import Frames, pack
from p2p_chicago.net.link.link import LARGEST_FRAME, Link, LinkLost, Peer
from p2p_chicago.text import Text
from tests.net.parts import Person, assert_joined


def link_over(stream):
    return Link(stream, Peer("00" * 32, "Léa"), Text("in memory"))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.binary(max_size=40), max_size=5), st.integers(1, 9))
def test_frames_survive_any_chunking(frames, chunk):
    async def main():
        ours, theirs = lockstep_stream_pair()
        data = b"".join(map(pack, frames))

        async def dribble():
            for start in range(0, len(data), chunk):
                await theirs.send_all(data[start : start + chunk])

        async with trio.open_nursery() as nursery:
            nursery.start_soon(dribble)
            reader = Frames(ours, 40)
            return [await reader.receive() for _ in frames]

    assert trio.run(main) == frames


async def test_the_largest_frame_passes_and_one_byte_more_is_refused_from_its_header():
    ours, theirs = memory_stream_pair()
    link = link_over(ours)
    await theirs.send_all(pack(bytes(LARGEST_FRAME)) + (LARGEST_FRAME + 1).to_bytes(4))
    assert len(await link.receive()) == LARGEST_FRAME
    with pytest.raises(LinkLost):
        await link.receive()
    with pytest.raises(LinkLost):
        await link.send(bytes(LARGEST_FRAME + 1))


@pytest.mark.parametrize("sent", [b"", b"\0\0", pack(b"half a frame")[:-1]])
async def test_an_end_anywhere_is_a_lost_link(sent):
    ours, theirs = memory_stream_pair()
    await theirs.send_all(sent)
    await theirs.aclose()
    with pytest.raises(LinkLost):
        await link_over(ours).receive()


async def test_cancelling_in_mid_frame_loses_nothing(autojump_clock):
    ours, theirs = memory_stream_pair()
    link = link_over(ours)
    await theirs.send_all(pack(b"hello")[:6])
    with trio.move_on_after(1):
        await link.receive()
    await theirs.send_all(pack(b"hello")[6:])
    assert await link.receive() == b"hello"


async def test_closing_frees_a_blocked_sender_and_receiver():
    link = link_over(lockstep_stream_pair()[0])

    async def is_lost(action, *arguments):
        with pytest.raises(LinkLost):
            await action(*arguments)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(is_lost, link.receive)
        nursery.start_soon(is_lost, link.send, b"never read")
        nursery.start_soon(is_lost, link.send, b"queued behind it")
        await wait_all_tasks_blocked()
        nursery.start_soon(link.aclose)
        nursery.start_soon(link.aclose)
    await is_lost(link.receive)
    await is_lost(link.send, b"too late")


async def test_last_frames_arrive_although_the_closer_left_some_unread(monkeypatch):
    monkeypatch.setattr("p2p_chicago.net.link.link.LINGER_SECONDS", 30)
    async with Person("Léa").host() as connector:
        guest = await Person("Tom").join(connector.invite)
        host = await assert_joined(connector, guest)
        await guest.send(b"never read")
        await host.send(b"goodbye")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(host.aclose)
            await wait_all_tasks_blocked()
            await guest.send(b"a reset would make this fail, and break the stream")
            assert await guest.receive() == b"goodbye"
            with pytest.raises(LinkLost):
                await guest.receive()
            await guest.aclose()
