"""Reads an analysis back from its text and from its web page, and checks that its parts agree."""

import json
import re
from collections import Counter
from html import unescape
from random import Random

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots import strategies
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.analysis.review import analysis_lines
from p2p_chicago.ui.web.render import render
from p2p_chicago.ui.wording.moves import Perspective
from tests.bots.games import analyse_here
from tests.pair import Pair

LEAST_FALL = {"blunder": 30, "mistake": 15, "inaccuracy": 5}
PAIRINGS = [("easy", "normal"), ("8", "normal"), ("random", "random"), ("8", "8"), ("3", "6")]


def game_between_bots(seed, folder):
    """One game in five is resigned half way."""
    pair = Pair(seed)
    levels = dict(zip(("tony", "tino"), PAIRINGS[seed % len(PAIRINGS)], strict=True))
    rng = Random(seed)
    pair.choose = lambda view: strategies.decide(levels[view.you], view, rng.randrange(2**32))
    resigns = seed // len(PAIRINGS) % 5 == 1
    pair.play(lambda pair: resigns and len(pair.entries) > 30 + seed)
    note = [pair.signers["host"].resign()] if resigns else []
    (path := folder / "game.jsonl").write_bytes(dump([*pair.entries, *note]))
    return load_replay(Home.find(), str(path))


def check(replay):
    """Return the analysis, and its list as both players' screens and the page have it."""
    analysis = analyse_here(replay.recap)
    lists = {}
    for son in "tony", "tino":
        perspective = Perspective.of(son, replay.names)
        chances = [100 * (chance if son == "tony" else 1 - chance) for chance in analysis.chances]
        for width in 60, 76, 200:
            summary, chart, points = read_lines(
                analysis_lines(analysis, perspective, width, ascii=False, with_better=False)
            )
            check_list(points, chances, perspective)
            check_summary(summary, points, perspective)
            check_chart(chart, points, chances)
        lists[son] = summary, points, chances
    check_page(render(replay, analysis), *lists[replay.you])
    return analysis, lists[replay.you][1]


def read_lines(lines):
    """The summary, the chart's rows without their margin, and each turning point by its letter."""
    if "" not in lines:
        return " ".join(lines), [], {}
    axis = next(y for y, line in enumerate(lines) if "┼" in line)
    chart = [line[lines[axis].index("┼") + 1 :] for line in lines[axis - 4 : axis + 6]]
    items = re.findall(r"^ (\w)  (.*(?:\n    .*)*)", "\n".join(lines[axis + 6 :]), re.MULTILINE)
    return (
        " ".join(lines[: lines.index("")]),
        chart,
        {letter: " ".join(text.split()) for letter, text in items},
    )


def number_of(text):
    return int(re.match(r"Move (\d+)", text)[1])


def check_list(points, chances, perspective):
    near, far = (perspective.names[son] for son in perspective.sons)
    numbers = [number_of(text) for text in points.values()]
    assert numbers == sorted(set(numbers))
    assert {n for n in range(1, len(chances)) if abs(chances[n] - chances[n - 1]) >= 15} <= set(numbers)
    for number, text in zip(numbers, points.values(), strict=True):
        real = chances[number - 1 : number + 1]
        assert max(real) > 5 and min(real) < 95, f"the game was decided: {text}"
        assert not re.search(r'point|"', text.replace(near, "").replace(far, ""))
        if text.endswith("got away with it.") and abs(real[1] - real[0]) < 14:
            assert "%" not in text
            continue
        before, after = map(int, re.findall(r"(\d+)%", text))
        assert abs(before - real[0]) <= 0.501 and abs(after - real[1]) <= 0.501
        gains = {near: after - before, far: before - after}
        if graded := re.search(r"%\. (.*) chose to .*: an? (\w+)\.", text):
            assert -gains[graded[1]] >= LEAST_FALL[graded[2]], text
        if lucky := re.search(r"(?:Luck for|and goes to) (.*?)[:.]", text):
            assert gains[lucky[1]] >= 14, text


def check_summary(summary, points, perspective):
    assert "%" not in summary and "point" not in summary
    listed = "\n".join(points.values())
    for name in map(re.escape, perspective.names.values()):
        made = re.search(rf"(?:^|\. ){name} made (\d[^.]*)", summary)
        counts = re.findall(r"(\d+) (blunder|mistake|inaccurac)", made[1]) if made else []
        grades = re.findall(rf"\. {name} chose to .*: an? (blunder|mistake|inaccurac)", listed)
        assert {grade: int(count) for count, grade in counts} == Counter(grades)
        helped = re.search(rf"Luck helped (?:.* and )?{name} (once|twice|\d+)", summary)
        times = int({"once": 1, "twice": 2}.get(helped[1], helped[1])) if helped else 0
        assert times == len(re.findall(f"Luck for {name}:", listed))


def check_chart(chart, points, chances):
    """The column over each letter is as high as the chances after that move."""
    if len(chances) == 1:
        assert not chart and not points
        return

    def height(x):
        column = [row[x : x + 1] for row in chart]
        above, below = ("".join(half) for half in (column[:4], column[5:9]))
        return 50 + 6.25 * (2 * above.count("█") + above.count("▄") - 2 * below.count("█") - below.count("▀"))

    assert chart[9].replace(" ", "") == "".join(points)
    for letter, text in points.items():
        assert abs(height(chart[9].index(letter)) - chances[number_of(text)]) <= 3.7
    assert abs(height(len(chart[4]) - 1) - chances[-1]) <= 3.7


def check_page(page, summary, points, chances):
    def plain(markup):
        return unescape(markup).replace("\u00a0", " ").strip()

    assert plain(re.search('id="summary">(.*?)</p>', page)[1]) == summary
    items = re.findall(r"<b>(\w)</b> <span>([^<]*)", page)
    assert {letter: plain(text) for letter, text in items} == points
    letters = re.findall(r'<g data-step="(\d+)".*?>(\w)</text>', page)
    assert {letter: int(step) for step, letter in letters} == {k: number_of(v) for k, v in points.items()}
    scale = {int(share): float(y) - 4 for y, share in re.findall(r'<text x="100%" y="(\d+)">(\d+)%', page)}
    curve = re.search('<polygon class="near" points="(.*?)"', page)[1].split()[1:-1]
    drawn = [100 * (scale[0] - float(point.split(",")[1])) / (scale[0] - scale[100]) for point in curve]
    shown = {}
    steps = json.loads(re.search('id="steps">(.*)</script>', page)[1])["steps"]
    figures = {number_of(text): re.findall(r"\d+%", text) for text in points.values()}
    for step, (changes, height, chance) in enumerate(zip(steps, drawn, chances, strict=True)):
        shown |= changes
        assert abs(height - chance) <= 0.6
        assert shown["chance"][1].endswith(f" {round(height)}%.")
        assert re.findall(r"\d+%", shown["more"][1]) == figures.get(step, [])
