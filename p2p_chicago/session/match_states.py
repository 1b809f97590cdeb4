"""The states of a match, and every step between them. docs/architecture.md draws this table."""

from enum import Enum, auto


class State(Enum):
    #: Reopened from a disk that may be an old backup: no entry is signed until we hold all the opponent's.
    CATCHING_UP = auto()
    #: The same, with the ending already in the chain.
    CATCHING_UP_TO_CLOSE = auto()
    PLAYING = auto()
    #: The game has ended, and a closing entry is missing.
    CLOSING = auto()
    #: Both have closed, and nothing is ever added. The opponent may not have the last entry yet.
    CLOSED = auto()
    FINISHED = auto()
    CHEATED = auto()
    #: The seat is given up, or the disk has failed. Nothing more is signed or sent.
    STOPPED = auto()


class Step(Enum):
    OFFENCE = auto()
    ENDING = auto()
    BOTH_CLOSED = auto()
    #: We hold as many entries as the opponent says they do, or that claim has proved false.
    CAUGHT_UP = auto()
    #: The opponent holds every entry too, or we have stopped waiting to hear so.
    CONFIRMED = auto()
    STOP = auto()


#: When several steps are due, the first listed is taken.
STEPS: dict[State, dict[Step, State]] = {
    State.CATCHING_UP: {
        Step.OFFENCE: State.CHEATED,
        Step.ENDING: State.CATCHING_UP_TO_CLOSE,
        Step.CAUGHT_UP: State.PLAYING,
        Step.STOP: State.STOPPED,
    },
    State.CATCHING_UP_TO_CLOSE: {
        Step.OFFENCE: State.CHEATED,
        Step.BOTH_CLOSED: State.CLOSED,
        Step.CAUGHT_UP: State.CLOSING,
        Step.STOP: State.STOPPED,
    },
    State.PLAYING: {Step.OFFENCE: State.CHEATED, Step.ENDING: State.CLOSING, Step.STOP: State.STOPPED},
    State.CLOSING: {Step.OFFENCE: State.CHEATED, Step.BOTH_CLOSED: State.CLOSED, Step.STOP: State.STOPPED},
    State.CLOSED: {Step.CONFIRMED: State.FINISHED, Step.STOP: State.STOPPED},
    State.FINISHED: {Step.STOP: State.STOPPED},
    State.CHEATED: {Step.STOP: State.STOPPED},
    State.STOPPED: {},
}

BEHIND = frozenset({State.CATCHING_UP, State.CATCHING_UP_TO_CLOSE})
#: The game has no ending yet.
OPEN = frozenset({State.CATCHING_UP, State.PLAYING})
SIGNING = frozenset({State.PLAYING, State.CLOSING})
BOTH_CLOSED = frozenset({State.CLOSED, State.FINISHED})
