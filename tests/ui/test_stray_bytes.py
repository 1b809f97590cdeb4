"""No bytes sign a move, or leave the game, unless they hold a real Enter, `!`, click or Ctrl-C."""

import random

import pytest
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES

from p2p_chicago.rules import Allow, Raid
from tests.ui.fake_session import reacting, trading
from tests.ui.headless import in_session
from tests.ui.keyboard import keyboard, pasted

REAL = b"\r\n!\x03"
KNOWN = sorted(set(ANSI_SEQUENCES) - {*REAL.decode(), "\x1b[200~"})
WORDS = [
    "say one moment",
    "allow",
    "raid",
    "yes",
    "y",
    "quit",
    "resign",
    "discard raid",
    "\t",
    "\x1b",
    "\x15",
]
ENTER_WITH_A_MODIFIER = ["\x1b\r", "\x1b\n", "\x1b[13;3u", "\x1b[27;3;13~", "\x1b[27;2;13~", "\x1bOM"]


def noise(chance):
    """Bytes in which nothing looks like a key that signs."""
    match chance.randrange(4):
        case 0:
            return chance.choice(KNOWN).encode()
        case 1:
            return bytes(byte for byte in chance.randbytes(chance.randrange(1, 9)) if byte not in REAL)
        case 2:
            return ("\x1b[" + "".join(chance.choices("0123;;<?Mmu~R", k=chance.randrange(7)))).encode() + b"~"
    return chance.choice(WORDS).encode()


def lookalike(chance):
    """One whole keystroke, report or paste, which may hold the byte of Enter or of `!`."""
    x, y = chance.randrange(1, 81), chance.choice([1, 17, 20, 20, 24])
    return chance.choice(
        [
            *ENTER_WITH_A_MODIFIER,
            *("\x1b!", "\x1b[!p", "\x1b[M !", "\x1bP!|0\x1b\\", "\x1b]0;!\r\x07"),
            pasted(chance.choice([*WORDS, "!", "\x03", ""]) + chance.choice(["", "\r", "\n\n"])),
            f"\x1b[<{chance.choice([1, 2, 32, 35, 64, 65])};{x};{y}M",  # not the left button
            f"\x1b[<0;{x};{y}m",
            f"\x1b[MC{chr(32 + x)}!",
        ]
    )


@pytest.mark.parametrize("seed", range(6))
async def test_stray_bytes_neither_sign_nor_leave(home, seed):
    chance, fake = random.Random(seed), reacting(raid=True) if seed % 2 else trading()
    async with in_session(fake, home) as screen:
        if seed % 4 == 0:
            await screen.press("enter", "enter", "enter")
            assert "►Confirm◄" in screen.text
        with keyboard(screen) as send:
            sent = []
            for _ in range(150):
                for _ in range(chance.randrange(3)):
                    sent.append(noise(chance))
                    await send(sent[-1], pause=chance.random() < 0.5)
                await send(b"")
                sent.append(lookalike(chance))
                await send(sent[-1])
                assert (fake.moves, fake.intents) == ([], []), sent[-6:]
                assert not hasattr(screen, "result") and screen.text, sent[-6:]


@pytest.mark.parametrize(
    ("sent", "moves"), [("\r", [Allow()]), ("!", [Raid()]), ("\x1b[<0;38;20M", [Allow()]), ("\x03", [])]
)
async def test_the_real_keys_do(home, sent, moves):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        with keyboard(screen) as send:
            await send(sent)
        assert fake.moves == moves and hasattr(screen, "result") == (sent == "\x03")
