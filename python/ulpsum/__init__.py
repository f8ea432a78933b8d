"""Correctly rounded sums, statistics and dot products, with the same bits on every CPU and GPU.

Takes NumPy, PyTorch, CuPy, Dask and xarray arrays, any other DLPack or CUDA array or buffer, and lists.
"""

import importlib
from typing import Any

from . import _core, testing
from ._accumulator import Accumulator, ArrayAccumulator
from ._audit import Audit, audit
from ._diff import Comparison, diff
from ._explain import Explanation, Judgement, explain
from ._reduce import METHODS
from ._statistics import (
    cumsum,
    dot,
    index_add,
    mean,
    nanmean,
    nanstd,
    nansum,
    nanvar,
    norm,
    std,
    sum,
    var,
    vecdot,
)

__version__: str = _core.VERSION
has_cuda: bool = bool(_core.HAS_CUDA)


def __getattr__(name: str) -> Any:
    """ulpsum.torch imports PyTorch, and so is loaded only when it is first used."""
    if name != "torch":
        raise AttributeError(f"module 'ulpsum' has no attribute {name!r}")
    return importlib.import_module(".torch", __name__)


__all__ = [
    "METHODS",
    "Accumulator",
    "ArrayAccumulator",
    "Audit",
    "Comparison",
    "Explanation",
    "Judgement",
    "audit",
    "cumsum",
    "diff",
    "dot",
    "explain",
    "has_cuda",
    "index_add",
    "mean",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "std",
    "sum",
    "testing",
    "var",
    "vecdot",
]
