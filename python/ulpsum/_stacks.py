"""An array of exact sums as a *stack*: a few float64 arrays, along a first axis, whose true sum it is.

The first is that sum rounded, the second what is left rounded, and so on. So equal sums have equal
stacks, and most are one or two deep.
"""

import math
import sys
from typing import Any

from ._arrays.convert import is_from
from ._arrays.lists import as_numpy
from ._modes import DefaultModes
from ._reduce import reduce
from ._request import Request

LARGEST = sys.float_info.max
CONVERTED_VALUES = 1 << 22  # at a time
FEWEST_ROWS = 8


def module_of(x: Any) -> Any:
    """PyTorch and CuPy have all that is needed here under NumPy's names."""
    for name, kind in (("torch", "Tensor"), ("cupy", "ndarray")):
        if is_from(type(x), name, kind):
            return sys.modules[name]
    import numpy

    return numpy


def as_array(x: Any) -> Any:
    return as_numpy(x) if module_of(x).__name__ == "numpy" else x


def sum_rows(rows: Any, dtype: Any) -> Any:
    return reduce(rows, Request("sum", 0, dtype))


def _next_level(rows: Any) -> Any:
    return reduce(rows, Request("sum", 0, "float64", keepdims=True))


def stack_of(rows: Any) -> Any:
    """From one or more rows of float64. A sum past the largest double takes that as often as it needs."""
    module = module_of(rows)
    is_finite = module.isfinite(rows).all(0)
    level = _next_level(rows)
    levels = [module.where(is_finite, level.clip(-LARGEST, LARGEST), level)]
    while True:
        level = _next_level(module.concatenate([rows, *(-earlier for earlier in levels)]))
        is_left = is_finite & (level != 0)
        if not is_left.any():
            return module.concatenate(levels)
        levels.append(module.where(is_left, level.clip(-LARGEST, LARGEST), -0.0))


def add_rows(stack: Any, rows: Any) -> Any:
    """`stack` is None, or has no rows, if nothing has been added."""
    module = module_of(rows)
    if stack is not None and not len(stack) and len(rows):
        stack = None
    step = max(CONVERTED_VALUES // max(math.prod(rows.shape[1:]), 1), FEWEST_ROWS)
    with DefaultModes():
        for first in range(0, len(rows), step):
            part = rows[first : first + step]
            doubles = part.double() if hasattr(part, "double") else part.astype("float64")
            stack = stack_of(doubles if stack is None else module.concatenate([stack, doubles]))
    return stack


def mean_of(stack: Any, count: int, dtype: Any) -> Any:
    """A row of zeros gets the weight that brings all the weights up to the count."""
    module = module_of(stack)
    if not count:
        return reduce(stack, Request("mean", 0, dtype))
    spare = count - len(stack)
    rows = module.concatenate([stack, module.full_like(stack[:1], 0.0 if spare < 0 else -0.0)])
    weights = module.ones_like(rows[(slice(None), *[slice(1)] * (rows.ndim - 1))])
    weights[-1] = spare
    return reduce(rows, Request("mean", 0, dtype, weights=weights))
