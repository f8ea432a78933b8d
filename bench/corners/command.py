"""Times the command beside NumPy, datamash and awk, and prints CSV. Usage: command.py PATH/TO/ulpsum"""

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
Peers = dict[str, Callable[[], float]]


def output_of(command: list[str], path: Path) -> float:
    with path.open() as file:
        return float(subprocess.run(command, stdin=file, capture_output=True, check=True).stdout)


def report(case: str, n: int, ours: Callable[[], float], peers: Peers) -> None:
    """The best of three runs of each, against the fastest peer."""
    want, best = ours(), dict[str, float]()
    for name, call in [("ulpsum", ours), *peers.items()] * 3:
        started = time.perf_counter()
        if abs(call() / want - 1) > 1e-4:
            raise SystemExit(f"{name} disagrees on {case}")
        best[name] = min(best.get(name, float("inf")), time.perf_counter() - started)
    mine, peer = best.pop("ulpsum"), min(best, key=best.__getitem__)
    print(f"command,{case},f64,{n},{peer},{mine:.4g},{best[peer]:.4g},{best[peer] / mine:.3g}")


def programs_for(path: Path, commands: dict[str, list[str]]) -> Peers:
    return {name: partial(output_of, words, path) for name, words in commands.items() if shutil.which(name)}


def time_text(ulpsum: str, text: Path) -> None:
    rng = np.random.default_rng(1)
    for case, form, n in [
        ("text of 17 digits", "%.17g", VALUES),
        ("text of 3 decimals", "%.3f", VALUES),
        ("text of 10 values", "%.3f", 10),
    ]:
        np.savetxt(text, 100 * rng.random(n), form)
        peers = programs_for(
            text, {"datamash": ["datamash", "sum", "1"], "awk": ["awk", "{s += $1} END {print s}"]}
        )
        if n == VALUES:  # where Python's start would not count
            peers["np.loadtxt"] = lambda: np.loadtxt(text).sum()
        report(case, n, partial(output_of, [ulpsum, "sum", "-"], text), peers)
    np.savetxt(text, rng.random((VALUES // 5, 5)), "%.6f", ",")
    peers = programs_for(
        text,
        {"datamash": ["datamash", "-t,", "mean", "3"], "awk": ["awk", "-F,", "{s += $3} END {print s / NR}"]},
    )
    peers["np.loadtxt"] = lambda: np.loadtxt(text, delimiter=",", usecols=2).mean()
    report(
        "mean of a CSV column",
        VALUES // 5,
        partial(output_of, [ulpsum, "mean", "-", "--column=3"], text),
        peers,
    )


def time_npy(ulpsum: str, a: Path, b: Path) -> None:
    x = np.random.default_rng(1).random(20 * VALUES)
    np.save(a, x)
    report(
        "cached .npy",
        x.size,
        partial(output_of, [ulpsum, "sum", "-"], a),
        {"np.load": lambda: np.load(a).sum()},
    )
    x = x[: 3 * VALUES]
    np.save(a, x)
    np.save(b, x * 3 / 3)
    dot: Peers = {"np.dot": lambda: np.load(a) @ np.load(b)}
    report("dot of .npy", x.size, partial(output_of, [ulpsum, "dot", "-", str(b)], a), dot)
    close: Peers = {"np.allclose": lambda: np.allclose(np.load(a), np.load(b))}
    report(
        "diff of .npy",
        x.size,
        lambda: subprocess.run([ulpsum, "diff", a, b], capture_output=True, check=False).returncode == 0,
        close,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_text(sys.argv[1], Path(scratch, "x.txt"))
        time_npy(sys.argv[1], Path(scratch, "a.npy"), Path(scratch, "b.npy"))
