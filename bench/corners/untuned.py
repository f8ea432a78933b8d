"""Every statistic and grouping on inputs that no kernel was written for, beside NumPy and pandas."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import ulpsum
from on_cpu import grouped_by_pandas, rolled_by_pandas
from racing import Call, Case, optional, with_nans

LONG = 1_000_003
Pair = tuple[str, str, Call, Call]  # operation, peer, ulpsum's call, the peer's


def inputs(dtype: str) -> Iterator[tuple[str, Any, int | None]]:
    """Each one's name, its values, and the axis to work along."""
    random = np.random.default_rng(4)
    x = random.normal(1, 1, 3 * LONG).astype(dtype)
    for n in (1, 7, 100, 5003, LONG):
        yield "normal", x[:n], None
    yield "every third", x[::3], None
    yield "reversed", x[:LONG][::-1], None
    yield "heavy tails", np.clip(abs(random.standard_cauchy(LONG)), 0, 6e4).astype(dtype), None
    yield "a large offset", x[:LONG] + (1000 if dtype == "float16" else 100_000), None
    yield "mostly zeros", x[:LONG] * (random.random(LONG) < 0.02), None
    yield "small integers", x[:LONG].round(), None
    if dtype != "float16":
        yield "log-normal", np.exp(8 * x[:LONG] - 8), None
    for shape, axis in product(((301, 997), (100_003, 3), (3, 100_003), (20_011, 17)), (0, 1)):
        yield f"axis{axis}", x[: shape[0] * shape[1]].reshape(shape), axis
    yield "middle axis of a view", x[: 61 * 67 * 142].reshape(61, 67, 142)[..., ::2], 1


def statistics(x: Any, axis: int | None) -> Iterator[Pair]:
    random = np.random.default_rng(5)
    weights = random.uniform(0.5, 1, x.shape).astype(x.dtype)
    yield "var", "np.var", partial(ulpsum.var, x, axis), partial(np.var, x, axis)
    yield "norm", "np.linalg.norm", partial(ulpsum.norm, x, axis), partial(np.linalg.norm, x, axis=axis)
    yield "cumsum", "np.cumsum", partial(ulpsum.cumsum, x, axis), partial(np.cumsum, x, axis)
    holed = with_nans(x) if len(x) > 7 else x
    yield "nanmean", "np.nanmean", partial(ulpsum.nanmean, holed, axis), partial(np.nanmean, holed, axis)
    ours, theirs = (partial(f, x, axis, weights=weights) for f in (ulpsum.mean, np.average))
    yield "weighted mean", "np.average", ours, theirs
    ours, theirs = (partial(f, x, weights, axis=axis or 0) for f in (ulpsum.vecdot, np.vecdot))
    yield "vecdot", "np.vecdot", ours, theirs
    for name, share in (("half masked", 0.5), ("nearly all masked", 0.003)):
        where = random.random(x.shape) < share
        ours, theirs = (partial(f, x, axis, where=where) for f in (ulpsum.sum, np.sum))
        yield f"sum {name}", "np.sum", ours, theirs


def _added_by(add: Any, like: Any, keys: Any, x: Any) -> Any:
    out = np.zeros_like(like)
    add(out, keys, x)
    return out


def groupings(x: Any, pandas: Any) -> Iterator[Pair]:
    random, groups = np.random.default_rng(6), len(x) // 37 + 1
    spread = random.permutation(len(x)) % groups
    skewed = np.where(np.arange(len(x)) < groups, np.arange(len(x)), random.zipf(1.3, len(x)) % groups)
    for order, keys in (("shuffled", spread), ("sorted", np.sort(spread)), ("skewed", skewed)):
        ours, theirs = (partial(_added_by, f, x[:groups], keys, x) for f in (ulpsum.index_add, np.add.at))
        yield f"index_add by {order} keys", "np.add.at", ours, theirs
        for name in ("mean", "var") if pandas else ():
            ours = partial(getattr(ulpsum, name), x, by=keys)
            yield f"{name} by {order} keys", "pandas", ours, partial(grouped_by_pandas, pandas, name, x, keys)
    for name, window in product(("mean", "std") if pandas else (), (3, 250)):
        ours = partial(getattr(ulpsum, name), x, window=window)
        theirs = partial(rolled_by_pandas, pandas, name, x, window)
        yield f"{name} in windows of {window}", "pandas", ours, theirs


def untuned_cases() -> Iterator[Case]:
    pandas = optional("pandas")
    for dtype in ("float64", "float32", "float16"):
        for name, x, axis in inputs(dtype):
            calls = [*statistics(x, axis), *(groupings(x, pandas) if axis is None else ())]
            for operation, peer, ours, theirs in calls:
                yield f"{operation}: {name}", dtype, "x".join(map(str, x.shape)), peer, ours, theirs
