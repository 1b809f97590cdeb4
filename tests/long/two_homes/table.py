"""The Markdown tables that a run prints."""

import statistics
from collections import Counter, defaultdict


def way_of(player):
    """How the game was carried in the end."""
    route = player.route
    if route["via"] == "direct":
        return "direct, IPv6" if "[" in route["route"] else "direct, IPv4"
    return "relay"


def tables(reports):
    """A table for each file, from the `row` of each test's report. Tests with one label share a line."""
    files = defaultdict(lambda: defaultdict(list))
    rows = [(row, report) for report in reports if (row := dict(report.user_properties).get("row"))]
    for row, report in sorted(rows, key=lambda pair: pair[0]["order"]):
        files[report.fspath][row["label"]].append(row if report.passed else row | {"outcome": "**failed**"})
    for labels in files.values():
        yield ""
        yield "| network | outcome | seconds | aim |"
        yield "| --- | --- | --- | --- |"
        for label, games in labels.items():
            yield f"| {label} | {_outcomes(games)} | {_seconds(games)} | {games[0]['aim'] or ''} |"


def _outcomes(games):
    counts = Counter(game["outcome"] for game in games).most_common()
    return "; ".join(f"{outcome} ({count})" if len(games) > 1 else outcome for outcome, count in counts)


def _seconds(games):
    times = [game["seconds"] for game in games if "seconds" in game]
    if not times:
        return ""
    aim = games[0]["aim"]
    worst = f"**{max(times):.1f}**" if aim and max(times) > aim else f"{max(times):.1f}"
    return f"{statistics.median(times):.1f}, at worst {worst}" if len(times) > 1 else worst
