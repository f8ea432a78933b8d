"""Times `ulpsum sum` beside NumPy, datamash and awk, and prints CSV. Usage: command.py PATH/TO/ulpsum"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

VALUES = 3_000_000


def output_of(command: list[str], path: Path) -> float:
    with path.open() as file:
        return float(subprocess.run(command, stdin=file, capture_output=True, check=True).stdout)


def report(case: str, n: int, ours: Callable[[], float], peers: dict[str, Callable[[], float]]) -> None:
    """The best of three runs of each, against the fastest peer."""
    want, best = ours(), dict[str, float]()
    for name, call in [("ulpsum", ours), *peers.items()] * 3:
        started = time.perf_counter()
        if abs(call() / want - 1) > 1e-4:
            raise SystemExit(f"{name} disagrees on {case}")
        best[name] = min(best.get(name, float("inf")), time.perf_counter() - started)
    mine, peer = best.pop("ulpsum"), min(best, key=best.__getitem__)
    print(f"command,{case},f64,{n},{peer},{mine:.4g},{best[peer]:.4g},{best[peer] / mine:.3g}")


def main(ulpsum: str, folder: Path) -> None:
    rng, text, npy = np.random.default_rng(1), folder / "x.txt", folder / "x.npy"
    programs = {"datamash": ["datamash", "sum", "1"], "awk": ["awk", "{s += $1} END {print s}"]}
    for case, form in [("text of 17 digits", "%.17g"), ("text of 3 decimals", "%.3f")]:
        np.savetxt(text, 100 * rng.random(VALUES), form)
        peers: dict[str, Callable[[], float]] = {"np.loadtxt": lambda: np.loadtxt(text).sum()}
        peers |= {
            name: partial(output_of, words, text) for name, words in programs.items() if shutil.which(name)
        }
        report(case, VALUES, partial(output_of, [ulpsum, "sum", "-"], text), peers)
    np.save(npy, rng.random(20 * VALUES))
    report(
        "cached .npy",
        20 * VALUES,
        partial(output_of, [ulpsum, "sum", "-"], npy),
        {"np.load": lambda: np.load(npy).sum()},
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
