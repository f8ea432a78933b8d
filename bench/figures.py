"""Rewrites the figures in the docs from the CSV files in results/. With --check, fails if any is stale.

A figure follows a comment that says where it comes from:

    <!-- h200/speed device=gpu method=exact peer=cub type=f32,f64 n=16K..16M mean -->1.7

Each condition is a column with patterns or a range; an underscore stands for a space. The figure is the
peer's time over ulpsum's: the range of that over the rows, or with `mean` its geometric mean.
"""

import csv
import functools
import math
import re
import statistics
import sys
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("README.md", "docs/figures.md")
FIGURE = re.compile(r"<!-- (\w+/\w+) (.*?) -->(?:\d+(?:\.\d+)?(?: to \d+(?:\.\d+)?)?)?")
UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
Row = dict[str, str]


def _with_peers(rows: list[Row]) -> list[Row]:
    """Pairs each row with every other method's on the same input. `read` stands beside every operation."""
    same = [name for name in ("device", "type", "data", "n", "timing", "threads") if name in rows[0]]
    heats: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        heats.setdefault(tuple(row[name] for name in same), []).append(row)
    return [
        {**row, "peer": peer["method"], "speedup": str(float(row["gb_per_s"]) / float(peer["gb_per_s"]))}
        for heat in heats.values()
        for row in heat
        for peer in heat
        if peer["method"] == "read" or peer.get("operation") == row.get("operation")
    ]


@functools.cache
def _rows(name: str) -> list[Row]:
    with (ROOT / f"results/{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    if "speedup" not in rows[0]:
        return _with_peers(rows)
    return [{**row, "n": str(math.prod(map(int, row["shape"].split("x"))))} for row in rows]


def _size(text: str) -> int:
    return int(text[:-1]) * UNITS[text[-1]] if text[-1] in UNITS else int(text)


def _meets(row: Row, condition: str) -> bool:
    column, _, wanted = condition.partition("=")
    if ".." in wanted:
        least, most = map(_size, wanted.split(".."))
        return least <= int(row[column]) <= most
    return any(fnmatchcase(row[column].replace(" ", "_"), pattern) for pattern in wanted.split(","))


def _short(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 1.1 else 1 if ratio < 10 else 0}f}"


def _figure(found: re.Match[str]) -> str:
    name, words = found[1], found[2].split()
    conditions = [word for word in words if word != "mean"]
    ratios = [float(row["speedup"]) for row in _rows(name) if all(_meets(row, c) for c in conditions)]
    if not ratios:
        raise SystemExit(f"No row of results/{name}.csv has {found[2]}")
    ends = [statistics.geometric_mean(ratios)] if "mean" in words else [min(ratios), max(ratios)]
    return f"<!-- {name} {found[2]} -->" + " to ".join(dict.fromkeys(map(_short, ends)))


def main() -> None:
    for page in (ROOT / name for name in PAGES):
        text = page.read_text()
        fresh = FIGURE.sub(_figure, text)
        if fresh != text and "--check" in sys.argv:
            raise SystemExit(f"{page.name} has stale figures: run 'make figures'")
        if fresh != text:
            page.write_text(fresh)


if __name__ == "__main__":
    main()
