"""Counts how often diff, and the usual tolerances, judge pairs of a known cause wrongly.

Prints a CSV row for each kind of pair and type, and the totals on standard error.
"""

import collections
import csv
import importlib
import itertools
import sys
import zlib
from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np
import ulpsum
from setting import TYPES, Array, Kind, Pair, Setting

SHAPES = [(3, 50), (32, 1000), (64, 4096)]
SCALES = [1e-3, 1, 1e4]
F16_SCALES = [0.1, 1, 4]
SEEDS = 3
VISIBLE_EPSILONS = 4
# The relative and absolute tolerances that torch.testing.assert_close documents.
TORCH_TOLERANCES = {"f64": (1e-7, 1e-7), "f32": (1.3e-6, 1e-5), "f16": (1e-3, 1e-5), "bf16": (1.6e-2, 1e-5)}
JUDGES = ["ulpsum", "torch", "numpy"]


def pairs(kind: Kind, name: str) -> Iterator[Pair]:
    scales = F16_SCALES if name == "f16" else SCALES
    for case, ((rows, length), scale, _) in enumerate(itertools.product(SHAPES, scales, range(SEEDS))):
        rng = np.random.default_rng([zlib.crc32(kind.__name__.encode()), case])
        setting = Setting(TYPES[name], rows, length, scale, rng)
        a, b = (setting.store(x).astype(setting.stored) for x in kind(setting))
        yield a, b


def is_visible(a: Array, b: Array) -> bool:
    """Whether some value has moved by more than a few roundings of its own size, or of the usual size."""
    x, y = a.astype("f8"), b.astype("f8")
    describe: Any = ml_dtypes.finfo
    limit = VISIBLE_EPSILONS * float(describe(a.dtype).eps) * np.maximum(abs(x), np.median(abs(x)))
    return not (abs(x - y) <= limit).all()


def objections(a: Array, b: Array, name: str) -> dict[str, bool]:
    x, y = a.astype("f8"), b.astype("f8")
    accepted = ulpsum.diff(a, b).ok, np.allclose(y, x, *TORCH_TOLERANCES[name]), np.allclose(y, x)
    return {judge: not ok for judge, ok in zip(JUDGES, accepted, strict=True)}


def tally(kind: Kind, name: str, is_bug: bool) -> collections.Counter[str]:
    counts: collections.Counter[str] = collections.Counter()
    for a, b in pairs(kind, name):
        if is_bug and not is_visible(a, b):
            counts["invisible"] += 1
            continue
        counts["pairs"] += 1
        counts.update(judge for judge, objects in objections(a, b, name).items() if objects)
    return counts


def main() -> None:
    counted = ["pairs", "invisible", *JUDGES]
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["set", "cause", "kind", "type", *counted])
    for group in sys.argv[1:] or ["tuning", "held_out"]:
        corpus: Any = importlib.import_module(group).KINDS
        for cause, kinds in (("correct", corpus.correct), ("bug", corpus.bugs)):
            total: collections.Counter[str] = collections.Counter()
            for kind, name in itertools.product(kinds, TYPES):
                counts = tally(kind, name, cause == "bug")
                out.writerow([group, cause, kind.__name__, name, *(counts[key] for key in counted)])
                total.update(counts)
            flagged = ", ".join(f"{judge} {total[judge]}" for judge in JUDGES)
            print(
                f"{group}, {len(kinds)} kinds, {cause}: of {total['pairs']} pairs, flagged by {flagged}"
                f" ({total['invisible']} more too small to see)",
                file=sys.stderr,
            )


if __name__ == "__main__":
    main()
