"""An exact sum over Dask chunks. Any chunking prints the same bits."""

import functools
import operator

import dask
import dask.array as da
import ulpsum


def exact_sum(x: da.Array) -> float:
    parts = [dask.delayed(ulpsum.Accumulator)(chunk) for chunk in x.to_delayed().ravel()]
    total: ulpsum.Accumulator = functools.reduce(operator.add, dask.compute(*parts))
    return float(total.sum())


if __name__ == "__main__":
    for chunks in (1_000_000, 77_777):
        print(repr(exact_sum(1 / da.arange(1.0, 1_000_001.0, chunks=chunks))))
