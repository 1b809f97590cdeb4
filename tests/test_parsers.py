import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.parsers import PARSERS, feed

SCRAPS = (
    st.binary(max_size=6)
    | st.text(max_size=4).map(str.encode)
    | st.sampled_from(
        [b"0", b"9", b"17", b"-1", b"null", b"[]", b'"', b"\\ud800", b"\x1b[2J", b"1e999", b"[" * 2000]
    )
)


@pytest.mark.parametrize("name", PARSERS)
def test_nothing_but_our_own_errors_comes_out(name):
    samples = PARSERS[name][1]()
    assert any(feed(name, sample) for sample in samples)

    @settings(max_examples=200, derandomize=True, deadline=None, database=None)
    @given(
        st.sampled_from(samples), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), SCRAPS), max_size=3)
    )
    def mutated(data, edits):
        for where, length, scrap in edits:
            start = int(where * len(data))
            data = data[:start] + scrap + data[start + length :]
        feed(name, data)

    mutated()
