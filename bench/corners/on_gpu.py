"""The cases for a GPU, beside PyTorch."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import ulpsum
from on_cpu import awkward_cases
from racing import Case, pairs, with_nans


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
