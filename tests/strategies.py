from hypothesis import strategies as st

from p2p_chicago.rules import PRESETS, Deck, Ruleset
from p2p_chicago.rules.ruleset import RACKET_VALUES

decks = st.lists(st.integers(0, 6), max_size=40).map(lambda kinds: Deck(*map(kinds.count, range(7))))
rulesets = st.sampled_from(list(PRESETS.values())) | st.builds(
    Ruleset, decks, st.tuples(*[st.sampled_from(RACKET_VALUES)] * 12), st.sampled_from(["dealt", "chosen"])
)
seeds = st.integers(0, 2**32)
