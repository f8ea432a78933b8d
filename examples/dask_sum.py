"""A lazy sum over Dask chunks. Any chunking prints the same bits."""

import dask.array as da
import ulpsum

for chunks in (1_000_000, 77_777):
    total = ulpsum.sum(1 / da.arange(1.0, 1_000_001.0, chunks=chunks))  # nothing is computed yet
    print(total.compute())
