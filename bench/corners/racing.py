"""Times a call of ulpsum's beside a peer's."""

import importlib
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ulpsum

Call = Callable[[], Any]
Case = tuple[str, str, str, str, Call, Call]  # operation, type, shape, peer, ulpsum's call, the peer's
SAMPLES, SAMPLE_SECONDS = 7, 0.004


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def seconds(call: Call, repeats: int, wait: Call) -> float:
    wait()
    started = time.perf_counter()
    for _ in range(repeats):
        call()
    wait()
    return (time.perf_counter() - started) / repeats


def race(calls: list[Call], wait: Call) -> list[float]:
    """The median time of each, from interleaved batches."""
    repeats = [math.ceil(SAMPLE_SECONDS / min(seconds(call, 2, wait) for _ in range(2))) for call in calls]
    samples = [
        [seconds(call, count, wait) for call, count in zip(calls, repeats, strict=True)]
        for _ in range(SAMPLES)
    ]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def pairs(operation: str, x: Any, peer: str, call: Callable[..., Any], *more: Any) -> Case:
    ours = getattr(ulpsum, operation.split()[0], ulpsum.sum)
    name = str(x.dtype).removeprefix("torch.")
    return (
        operation,
        name,
        "x".join(map(str, x.shape)),
        peer,
        partial(ours, x, *more),
        partial(call, x, *more),
    )


def with_nans(x: Any) -> Any:
    holed = x * 1
    holed[::97] = math.nan
    return holed


def _disagree(ours: Any, theirs: Any) -> bool:
    """The peers' own f32 sums drift by whole percents, and overflow, so this catches only a gross mistake."""
    gap = abs(ours - theirs)
    far = (gap > 0.2 * abs(theirs)) & (gap < math.inf)
    return bool(far if isinstance(far, bool) else far.sum() > 0.2 * math.prod(far.shape))


def report(interface: str, cases: Iterator[Case], wait: Call, only: str) -> None:
    for operation, dtype, shape, peer, ours, theirs in cases:
        if only not in operation:
            continue
        if dtype != "float16" and _disagree(ours(), theirs()):
            raise SystemExit(f"{operation} of {shape} {dtype} disagrees with {peer}")
        mine, peers = race([ours, theirs], wait)
        times = f"{mine:.4g},{peers:.4g},{peers / mine:.3g}"
        print(f"{interface},{operation},{dtype},{shape},{peer},{times}", flush=True)
