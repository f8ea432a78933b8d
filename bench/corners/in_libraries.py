"""Reductions inside Dask, xarray and PyTorch's autograd, beside those libraries' own."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import ulpsum
from racing import Case

# A shape, its chunks and the axes to reduce.
LAYOUTS = [
    ((20_000_000,), (2_000_000,), None),
    ((5000, 5000), (1000, 1000), 0),
    ((5000, 5000), (1000, 1000), 1),
    ((40, 500, 1000), (10, 500, 1000), 0),
    ((40, 500, 1000), (1, 500, 1000), 0),
    ((40, 500, 1000), (10, 500, 1000), (1, 2)),
]


def _computed(f: Any, x: Any, axis: Any) -> Any:
    return f(x, axis=axis).compute(scheduler="sync")


def dask_cases(da: Any) -> Iterator[Case]:
    for dtype, (shape, chunks, axis) in product(("float64", "float32"), LAYOUTS):
        x = (da.random.default_rng(1).standard_normal(shape, dtype=dtype, chunks=chunks) + 3).persist()
        for name in ("sum", "nanmean", "var"):
            words = f"Dask {name} along {axis} in chunks of {'x'.join(map(str, chunks))}".replace(",", "")
            ours, theirs = (partial(_computed, getattr(library, name), x, axis) for library in (ulpsum, da))
            yield words, dtype, "x".join(map(str, shape)), "dask", ours, theirs


def _sea_mean(x: Any, area: Any, is_exact: bool) -> Any:
    if is_exact:
        return ulpsum.nanmean(x, dim=("lat", "lon"), weights=area).values
    return x.weighted(area).mean(("lat", "lon")).values


def xarray_cases(xr: Any) -> Iterator[Case]:
    for dtype, days in product(("float64", "float32"), (1, 120)):
        values = np.random.default_rng(1).normal(288, 5, (days, 180, 360)).astype(dtype)
        values[:, 60:120, :100] = np.nan
        x = xr.DataArray(values, {"lat": np.arange(-89.5, 90)}, ("day", "lat", "lon"))
        ours, theirs = (partial(_sea_mean, x, np.cos(np.deg2rad(x.lat)), exact) for exact in (True, False))
        yield "xarray weighted mean", dtype, f"{days}x180x360", "xarray", ours, theirs


def _gradient(torch: Any, f: Any, x: Any, *more: Any) -> Any:
    result = f(x, *more)
    return torch.autograd.grad(result, x, torch.ones_like(result))[0]


def gradient_cases(torch: Any) -> Iterator[Case]:
    for rows in (10, 4000):
        x = (torch.rand(rows, 1000) + 1).requires_grad_()
        keys = torch.randint(rows, (rows,))
        for name, ours, theirs, more in [
            ("mean", ulpsum.mean, torch.mean, ()),
            ("var", ulpsum.var, partial(torch.var, correction=0), (1,)),
            ("norm", ulpsum.norm, torch.linalg.vector_norm, ()),
            ("cumsum", ulpsum.cumsum, torch.cumsum, (1,)),
            ("index_select", ulpsum.torch.index_select, torch.index_select, (0, keys)),
        ]:
            mine, peers = (partial(_gradient, torch, f, x, *more) for f in (ours, theirs))
            yield f"{name} and its gradient", "float32", f"{rows}x1000", f"torch.{name}", mine, peers
