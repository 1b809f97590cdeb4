"""Short codes as people say and type them. Nothing here is dialled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_chicago.errors import BadInput
from p2p_chicago.net.guest.join_target import parse_target, read_line
from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.servers.code import EXAMPLE, OWN_SERVER, Code, complete_code, server_of
from p2p_chicago.net.servers.operators import OPERATORS
from p2p_chicago.net.sockets.address import Address

KIWI = ("kiwi", "piano", "zoo")
codes = st.builds(Code, st.integers(0, 2), st.integers(1, 999_999), st.tuples(*[st.sampled_from(WORDS)] * 3))


def refusal(typed):
    with pytest.raises(BadInput) as error:
        parse_target(typed)
    return str(error.value.text)


@pytest.mark.parametrize(
    "typed",
    [
        *("74-kiwi-piano-zoo", "74 KIWI Piano zoo", "74 - kiwi - piano - zoo", "74, kiwi, piano, zoo."),
        *("74\u00a0kiwi\u202fpiano\nzoo", "74–kiwi—piano‑zoo", "74_kiwi_piano_zoo", "74.kiwi.piano.zoo"),
        *("74 kïwi pianò zôo", "74 ki\u0308wi piano zoo", "７４ kiwi piano zoo", "74kiwipianozoo"),
        *("7 4 kiwi piano zoo", "074-kiwi-piano-zoo", "74-ki\u00adwi-piano-zoo", "« 74-kiwi-piano-zoo »"),
        "chicago join chicago join 74-kiwi-piano-zoo",
        "À 20h30 : 74 kiwi piano zoo, bravo à toi :)",
        "see you at 8 74 kiwi piano zoo",
        "74-kiwi-piano-zoo then chicago join it",
    ],
)
def test_a_code_is_accepted(typed):
    assert read_line(typed).address == read_line(" ".join(typed.split())).address == EXAMPLE


@settings(derandomize=True, max_examples=200, deadline=None)
@given(codes)
def test_any_code_reads_back_with_or_without_its_hyphens(code):
    assert parse_target(code.encode()) == parse_target(code.encode().replace("-", "")) == code


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("74-kiwi-pinao-zoo", "'pinao'. Did you mean 'piano'?"),
        ("le code : 74 kiwis piano zoo !", "Did you mean 'kiwi'?"),
        ("74-kiwy-pianno-zo", "Did you mean 'kiwi'?"),
        ("74-kiwi-p1ano-zoo", "Did you mean 'piano'?"),
        ("74-kiwi-piano-z00", "Did you mean 'zoo'?"),
        ("47-kiwi-piano-zoo", "number"),
        ("7A-kiwi-piano-zoo", "number"),
        *((typed, EXAMPLE) for typed in ("74-kiwi-piano", "74-kiwi", "kiwi-piano-zoo", "74kiwipianozo")),
    ],
)
def test_a_slip_is_named(typed, words):
    assert words in refusal(typed)


def test_every_wrong_digit_and_every_swap_is_caught():
    for nameplate in (*range(1, 10), 42, 999):
        for server in range(3):
            number = Code(server, nameplate, KIWI).encode().partition("-")[0]
            slips = {
                number[:at] + digit + number[at + 1 :] for at in range(len(number)) for digit in "0123456789"
            }
            slips |= {
                number[: at - 1] + number[at] + number[at - 1] + number[at + 1 :]
                for at in range(1, len(number))
            }
            for slip in slips - {number}:
                assert "number" in refusal(f"{slip}-kiwi-piano-zoo")


def test_no_code_with_one_wrong_character_is_taken_for_a_name():
    for at in range(len(EXAMPLE) + 1):
        for wrong in ("", *"aez059.:_é"):
            for typed in EXAMPLE[:at] + wrong + EXAMPLE[at + 1 :], EXAMPLE[:at] + wrong + EXAMPLE[at:]:
                try:
                    assert isinstance(parse_target(typed), Code), typed
                except BadInput:
                    continue


@pytest.mark.parametrize(
    "name",
    [
        *("pizza", "pizza-robot", "robot2", "pc-2-salon", "3d-printer", "golf-club.example.org", "chiara"),
        *("1-2-3-4.example.org", "5.tcp.tunnel.example.org", "12-rue-des-lilas:7420", "2-pizza:7420"),
    ],
)
def test_a_name_that_only_looks_a_little_like_a_code_is_still_a_name(name):
    assert parse_target(name) == Address(name.partition(":")[0], 7420)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("74-kiw", ["74-kiwi"]),
        ("74-kiwi-PIA", ["74-kiwi-piano"]),
        ("chicago join 74 kiwi piano z", ["zigzag", "zoo"]),
        ("74 kiwi-pià", ["kiwi-piano"]),
        *((line, []) for line in ("", "74", "74-", "kiw", "localh", "74-kiwi-piano-zoo-z", "74-x")),
    ],
)
def test_tab_completes_the_word_being_typed(line, offered):
    assert complete_code(line) == offered


def test_a_number_is_only_ever_tried_at_the_server_that_gave_it():
    own = "ws://localhost:4000/v1"
    for number, operator in enumerate(OPERATORS):
        code = Code(number, 7, KIWI)
        assert server_of(code, None) == server_of(code, operator.mailbox)
        assert server_of(code, None).address.host in operator.mailbox
        with pytest.raises(BadInput, match="public server"):
            server_of(code, own)
    assert server_of(Code(OWN_SERVER, 7, KIWI), own).url == own
    with pytest.raises(BadInput, match="same --mailbox"):
        server_of(Code(OWN_SERVER, 7, KIWI), None)


def test_a_code_stays_out_of_reprs():
    assert "kiwi" not in repr(parse_target(EXAMPLE))


@pytest.mark.parametrize(
    "said",
    [
        "74 kiwi piano and zoo",
        "74 kiwi, piano et zoo",
        "74 dash kiwi dash piano dash zoo",
        "le code c'est 74 tiret kiwi, euh, puis piano trait d'union zoo",
    ],
)
def test_what_people_say_between_the_words_is_passed_over(said):
    assert read_line(said).address == EXAMPLE
