"""What happens to an honest player's files behind the program's back.

Each takes somebody with `contents`, a `spare` copy of them and `games()`, and the dice.
"""

import re

from p2p_chicago.fairplay.transcript import dump

#: Stands for a flipped digit, and lets `entries_held` tell a ruined line from a sound one.
RUINED = b"?"
_ENTRY = re.compile(rb'^\{"body":[^?\n]*"game":"[^?\n]*"type":"entry"\}$', re.MULTILINE)


def copies_of(game):
    return [game.journal.path.with_suffix(suffix) for suffix in (".twin", ".jsonl")]


def entries_held(contents):
    """Each whole entry after the offer, in any file that the program keeps for it."""
    files = {
        file.data for path, file in contents.files.items() if path.suffix in (".twin", ".jsonl", ".aside")
    }
    return {line for data in files for line in _ENTRY.findall(data)}


def _ruined(line, dice):
    at = dice.randrange(len(line))
    return line[:at] + RUINED + line[at + 1 :]


def _whole_lines(owner, dice):
    """One game, and its two files. Each is first made whole, so that what follows is the only damage."""
    game = dice.choice(owner.games())
    referee = game.journal.replay()
    if game.journal.has_gap or game.journal.beyond_gap:
        return None
    data = dump(referee.records())
    paths = dice.sample(copies_of(game), 2)
    for path in paths:
        owner.contents.plant(path, data)
    return game, paths, data.splitlines(keepends=True)


def _plant_ruined(contents, path, lines, number, dice):
    contents.plant(path, b"".join([*lines[:number], _ruined(lines[number], dice), *lines[number + 1 :]]))


def ruin_one_file(owner, dice):
    if found := _whole_lines(owner, dice):
        _, (path, _), lines = found
        data = b"".join(lines)
        fates = [None, b"", data[: dice.randrange(len(data))], _ruined(data, dice), bytes(len(data))]
        owner.contents.plant(path, dice.choice(fates))


def ruin_both_apart(owner, dice):
    if found := _whole_lines(owner, dice):
        _, paths, lines = found
        # A ruined line feed joins two lines, so the two places are not neighbours.
        places = range(0, len(lines), 2)
        for path, number in zip(paths, dice.sample(places, min(2, len(places))), strict=False):
            _plant_ruined(owner.contents, path, lines, number, dice)


def lose_entry(contents, game, number):
    lines = dump(game.journal.replay().records()).splitlines(keepends=True)
    for path in copies_of(game):
        contents.plant(path, b"".join([*lines[:number], RUINED + b"\n", *lines[number + 1 :]]))


def lose_an_entry_of_both(owner, dice):
    """One that the opponent can hand back, on whichever computer they turn up."""
    (game,) = owner.games()
    ours = game.journal.replay().hashes
    theirs = [past.journal.replay().hashes for past in owner.opponent.games()]
    shared = len(set(ours[:-1]).intersection(*theirs)) if theirs else 0
    if shared > 1 and not (game.journal.beyond_gap or owner.opponent.may_go_back):
        lose_entry(owner.contents, game, dice.randrange(1, shared))


MENDED_BY_THE_TWIN = [ruin_one_file, ruin_both_apart]
DAMAGE = [*MENDED_BY_THE_TWIN, lose_an_entry_of_both]


def restore_backup(owner, dice):
    owner.contents = owner.spare.copy()


def change_computers(owner, dice):
    owner.contents, owner.spare = owner.spare, owner.contents.copy()


def sync(owner, dice):
    """Files of the other computer arrive, be they older or newer."""
    both = [".twin", ".jsonl"]
    suffixes = dice.choice([[".twin"], [".jsonl"], both, [*both, ".json", ".secret"]])
    for path, file in list(owner.spare.files.items()):
        if path.parent.name == "games" and path.suffix in suffixes:
            owner.contents.plant(path, file.data)
