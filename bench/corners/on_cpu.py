"""The cases that the CPU's speed targets name."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import ulpsum
from racing import Call, Case, optional, pairs, with_nans


def xsum_of(xsum: Any, x: Any) -> Any:
    total = xsum.xsum_large_accumulator()
    xsum.xsum_add(total, x)
    return xsum.xsum_round(total)


def awkward_cases(x: Any, peer: str, call: Callable[..., Any]) -> Iterator[Case]:
    """Views of a long vector, which both NumPy and PyTorch can make."""
    cube = x[: 64 * 64 * 56 * 56].reshape(64, 64, 56, 56)
    yield pairs("10 values", x[:10], peer, call)
    yield pairs("unaligned", x[1:10_000_000], peer, call)
    yield pairs("every second", x[:20_000_000:2], peer, call)
    yield pairs("window", x[:16_000_000].reshape(4000, 4000)[1:-1, 1:-1], peer, call)
    yield pairs("small axis0", x[:100].reshape(10, 10), peer, call, 0)
    yield pairs("middle axis", cube, peer, call, 1)
    yield pairs("all but one axis", cube, peer, call, (0, 2, 3))


def cpu_cases() -> Iterator[Case]:
    xsum = optional("xsum")
    for dtype in ("float64", "float32"):
        x = np.random.default_rng(1).random(50_000_000).astype(dtype)
        for n in (1000, 10_000, 100_000, 1_000_000, 10_000_000, x.size):
            yield pairs("sum", x[:n], "np.sum", np.sum)
        if dtype == "float64":
            yield pairs("sum", x[:100_000], "math.fsum", math.fsum)
            items = x[:100_000].tolist()
            yield "list", dtype, "100000", "math.fsum", partial(ulpsum.sum, items), partial(math.fsum, items)
        if dtype == "float64" and xsum:
            yield pairs("sum", x[:100_000], "xsum", partial(xsum_of, xsum))
        for n in (10, 20_011, 25_000_000):
            yield pairs("dot", x[:n], "np.dot", np.dot, x[-n:])
            yield pairs("mean", x[:n], "np.mean", np.mean)
        yield from awkward_cases(x, "np.sum", np.sum)
        for length in (2, 3, 4, 8, 16, 32, 100, 256, 1000, 10_000, 100_000, 1_000_000):
            for axis in (0, 1):
                yield pairs(
                    f"axis{axis}",
                    x[: 4_000_000 // length * length].reshape(-1, length),
                    "np.sum",
                    np.sum,
                    axis,
                )


def statistics_cases() -> Iterator[Case]:
    bottleneck = optional("bottleneck")
    for dtype in ("float64", "float32"):
        x = np.random.default_rng(2).normal(1, 1, 20_000_000).astype(dtype)
        holed, offset = with_nans(x), x + 10_000
        for n in (10, 10_000, 1_000_000, x.size):
            yield pairs("var", x[:n], "np.var", np.var)
            yield pairs("var with an offset", offset[:n], "np.var", np.var)
            yield pairs("norm", x[:n], "np.linalg.norm", np.linalg.norm)
            yield pairs("nanmean", holed[:n], "np.nanmean", np.nanmean)
            if bottleneck:
                yield pairs("nanmean", holed[:n], "bottleneck", bottleneck.nanmean)
        for length, axis in product((8, 64, 1000, 100_000), (0, 1)):
            matrix = x[: 4_000_000 // length * length].reshape(-1, length)
            yield pairs(f"var axis{axis}", matrix, "np.var", np.var, axis)


def keyed(name: str, x: Any, keys: Any, groups: int, peer: str, call: Call) -> Case:
    ours = partial(getattr(ulpsum, name), x, by=keys, groups=groups)
    return f"{name} by {groups} keys", str(x.dtype).removeprefix("torch."), str(len(x)), peer, ours, call


def grouped_by_pandas(pandas: Any, name: str, x: Any, keys: Any) -> Any:
    method = getattr(pandas.Series(x, copy=False).groupby(keys), name)
    return (method(ddof=0) if name == "var" else method()).to_numpy()


def rolled_by_pandas(pandas: Any, name: str, x: Any, window: int) -> Any:
    method = getattr(pandas.Series(x, copy=False).rolling(window), name)
    return (method(ddof=0) if name in ("var", "std") else method()).to_numpy()


def group_cases() -> Iterator[Case]:
    pandas, random = optional("pandas"), np.random.default_rng(3)
    for dtype, n in product(("float64", "float32"), (20_000, 4_000_000)):
        x = random.normal(9, 1, n).astype(dtype)
        yield pairs("cumsum", x, "np.cumsum", np.cumsum)
        for shape, axis in (((-1, 50), 1), ((-1, 1000), 0)):
            yield pairs(f"cumsum axis{axis}", x.reshape(shape), "np.cumsum", np.cumsum, axis)
        for groups in (100, n // 40, n // 4):
            keys = random.permutation(n) % groups
            yield keyed("sum", x, keys, groups, "np.bincount", partial(np.bincount, keys, x))
            for name in ("sum", "mean", "var") if pandas else ():
                yield keyed(
                    name, x, keys, groups, "pandas", partial(grouped_by_pandas, pandas, name, x, keys)
                )
        for name, window in product(("sum", "var") if pandas else (), (5, 100, n // 10)):
            ours = partial(getattr(ulpsum, name), x, window=window)
            theirs = partial(rolled_by_pandas, pandas, name, x, window)
            yield f"{name} in windows of {window}", dtype, str(n), "pandas", ours, theirs


def torch_cpu_cases(torch: Any) -> Iterator[Case]:
    """PyTorch is the one peer with a fast sum of 16-bit values."""
    for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
        x = (torch.rand(20_000_000, dtype=torch.float64) / 256).to(dtype)
        for n in (100, 20_011, 500_009, len(x)):
            yield pairs("sum", x[:n], "torch.sum", torch.sum)
