"""Times the Python package beside NumPy, math.fsum, PyPI's xsum, bottleneck and PyTorch, and prints CSV.

A peer that is not installed is left out.
"""

import argparse
import importlib
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, product
from typing import Any

# The targets are for one thread, and these are read when the libraries load.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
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


def xsum_of(xsum: Any, x: Any) -> Any:
    total = xsum.xsum_large_accumulator()
    xsum.xsum_add(total, x)
    return xsum.xsum_round(total)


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


def with_nans(x: Any) -> Any:
    holed = x * 1
    holed[::97] = math.nan
    return holed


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


def gpu_statistics_cases(torch: Any) -> Iterator[Case]:
    for dtype in (torch.float64, torch.float32, torch.bfloat16):
        x = torch.randn(1 << 28, dtype=dtype, device="cuda") + 1
        for n in (1000, 1 << 20, len(x)):
            yield pairs("var", x[:n], "torch.var", partial(torch.var, correction=0))
            yield pairs("norm", x[:n], "torch.linalg.norm", torch.linalg.norm)
            yield pairs("nanmean", with_nans(x[:n]), "torch.nanmean", torch.nanmean)
        for length, axis in ((4, 1), (16, 1), (64, 1), (4096, 1), (4096, 0)):
            yield pairs(
                f"var axis{axis}", x.view(-1, length), "torch.var", partial(torch.var, correction=0), axis
            )
    tails = torch.randn(1 << 26, device="cuda").mul(30).clamp(max=80).exp()
    for shape, axis in product(((8, -1), (-1, 8), (512, -1), (-1, 512)), (0, 1)):
        yield pairs(f"axis{axis} of heavy tails", tails.view(shape), "torch.sum", torch.sum, axis)


def keyed(name: str, x: Any, keys: Any, groups: int, peer: str, call: Call) -> Case:
    ours = partial(getattr(ulpsum, name), x, by=keys, groups=groups)
    return f"{name} by {groups} keys", str(x.dtype).removeprefix("torch."), str(len(x)), peer, ours, call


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


def grouped_by_pandas(pandas: Any, name: str, x: Any, keys: Any) -> Any:
    method = getattr(pandas.Series(x, copy=False).groupby(keys), name)
    return (method(ddof=0) if name == "var" else method()).to_numpy()


def rolled_by_pandas(pandas: Any, name: str, x: Any, window: int) -> Any:
    method = getattr(pandas.Series(x, copy=False).rolling(window), name)
    return (method(ddof=0) if name == "var" else method()).to_numpy()


def added_by_torch(torch: Any, is_deterministic: bool, out: Any, keys: Any, x: Any) -> Any:
    torch.use_deterministic_algorithms(is_deterministic)
    out.index_add_(0, keys, x)
    torch.use_deterministic_algorithms(False)
    return out


def scatter_cases(torch: Any, name: str, x: Any, keys: Any, groups: int, modes: list[bool]) -> Iterator[Case]:
    for is_deterministic in modes:
        mine, theirs = (x.new_zeros(groups, *x.shape[1:]) for _ in range(2))
        yield (
            f"index_add to {groups} {name}",
            str(x.dtype).removeprefix("torch."),
            "x".join(map(str, x.shape)),
            "deterministic index_add_" if is_deterministic else "index_add_",
            partial(ulpsum.index_add, mine, keys, x),
            partial(added_by_torch, torch, is_deterministic, theirs, keys, x),
        )


def gpu_group_cases(torch: Any) -> Iterator[Case]:
    x = torch.rand(1 << 26, device="cuda") + 1
    for power in (4, 10, 12, 16, 20, 24):
        keys = torch.randint(1 << power, x.shape, device="cuda")
        yield from scatter_cases(torch, "keys", x, keys, 1 << power, [False, True] if power > 12 else [False])
    skewed = (2 ** (20 * torch.rand_like(x))).long() - 1
    yield from scatter_cases(torch, "skewed keys", x, skewed, 1 << 20, [False, True])
    for dtype, (n, width, groups) in product(
        (torch.float32, torch.bfloat16), ((1 << 17, 768, 50257), (1 << 21, 64, 1 << 17))
    ):
        rows = torch.rand(n, width, dtype=dtype, device="cuda") + 1
        yield from scatter_cases(
            torch, "rows", rows, torch.randint(groups, (n,), device="cuda"), groups, [False]
        )
    for dtype in (torch.float32, torch.float64):
        x = torch.rand(1 << 28, dtype=dtype, device="cuda") + 1
        for n in (1000, 1 << 20, len(x)):
            yield pairs("cumsum", x[:n], "torch.cumsum", torch.cumsum, 0)
        for length, axis in ((64, 1), (4096, 1), (4096, 0)):
            yield pairs(f"cumsum axis{axis}", x.view(-1, length), "torch.cumsum", torch.cumsum, axis)


def torch_cpu_cases(torch: Any) -> Iterator[Case]:
    """PyTorch is the one peer with a fast sum of 16-bit values."""
    for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
        x = (torch.rand(20_000_000, dtype=torch.float64) / 256).to(dtype)
        for n in (100, 20_011, 500_009, len(x)):
            yield pairs("sum", x[:n], "torch.sum", torch.sum)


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


def gpu_cases(torch: Any) -> Iterator[Case]:
    for dtype in (torch.float64, torch.float32):
        x = torch.rand(1 << 28, dtype=dtype, device="cuda")
        for power in range(10, 29, 2):
            yield pairs("sum", x[: 1 << power], "torch.sum", torch.sum)
        for n in (1000, 1 << 27):
            yield pairs("dot", x[:n], "torch.dot", torch.dot, x[-n:])
            yield pairs("mean", x[:n], "torch.mean", torch.mean)
    yield from awkward_cases(x, "torch.sum", torch.sum)
    for dtype in (torch.float16, torch.bfloat16):
        halves, call = x.to(dtype), partial(torch.sum, dtype=torch.float32)
        yield pairs("sum", halves, "torch.sum", call)
        yield from (pairs(f"axis{axis}", halves.view(-1, 4096), "torch.sum", call, axis) for axis in (0, 1))
    for length in (2, 4, 7, 8, 16, 32, 64, 100, 256, 1001, 4096, 1 << 14, 1 << 17, 1 << 20, 1 << 23, 1 << 26):
        for axis in (0, 1):
            yield pairs(
                f"axis{axis}", x[: len(x) // length * length].view(-1, length), "torch.sum", torch.sum, axis
            )


def report(device: str, cases: Iterator[Case], wait: Call) -> None:
    for operation, dtype, shape, peer, ours, theirs in cases:
        # NumPy's own f32 axis sums drift by whole percents, so this catches only a gross mistake.
        far = abs(ours() / theirs() - 1) > 0.2
        if far if isinstance(far, bool) else far.any():
            raise SystemExit(f"{operation} of {shape} {dtype} disagrees with {peer}")
        mine, peers = race([ours, theirs], wait)
        times = f"{mine:.4g},{peers:.4g},{peers / mine:.3g}"
        print(f"Python {device.upper()},{operation},{dtype},{shape},{peer},{times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "gpu"])
    device = parser.parse_args().device
    torch = optional("torch")
    if device != "gpu":
        report(
            "cpu",
            chain(cpu_cases(), statistics_cases(), group_cases(), torch_cpu_cases(torch) if torch else []),
            lambda: None,
        )
    if device != "cpu" and torch and torch.cuda.is_available():
        report(
            "gpu",
            chain(gpu_cases(torch), gpu_statistics_cases(torch), gpu_group_cases(torch)),
            torch.cuda.synchronize,
        )


if __name__ == "__main__":
    main()
