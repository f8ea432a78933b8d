"""sum, mean and dot."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from . import _core
from ._convert import require_aligned
from ._core import DOT, MEAN_AXES, SUM, SUM_AXES
from ._library import ALL_AXES, Shape
from ._lookup import LIBRARIES, library_of
from ._types import NAMES, result_type

METHODS: tuple[str, ...] = tuple(_core.METHODS.split(", "))
Axis = SupportsIndex | Sequence[SupportsIndex] | None


@functools.lru_cache(256)
def _reduced(shape: Shape, axis: int | Shape | None, keepdims: bool) -> tuple[int, Shape]:
    """The axes as bits, and the shape of the results."""
    dims, axes = len(shape), 0
    for index in range(dims) if axis is None else (axis,) if isinstance(axis, int) else axis:
        if not -dims <= index < dims:
            raise ValueError(f"axis {index} is out of range for an array of {dims} dimensions")
        if axes >> index % dims & 1:
            raise ValueError(f"axis {index} is given twice")
        axes |= 1 << index % dims
    kept = [1 if axes >> d & 1 else length for d, length in enumerate(shape) if keepdims or not axes >> d & 1]
    return axes, tuple(kept)


def _reduce(operation: int, x: Any, axis: Axis, dtype: Any, keepdims: bool, method: int) -> Any:
    library = LIBRARIES.get(type(x)) or library_of(x)
    view = library.view(library.contiguous(x) if method else x)
    code = result_type(dtype, view[1])
    if axis is None and not keepdims:
        return library.compute(operation, view, None, ALL_AXES, method, (), code)
    if axis is not None and type(axis) is not int:
        axis = tuple(map(operator.index, axis)) if isinstance(axis, Sequence) else operator.index(axis)
    axes, shape = _reduced(view[2], axis, bool(keepdims))
    if axes.bit_count() < len(view[2]):
        if method:
            raise ValueError("only the exact method sums along an axis")
        library.check_places(view)
    return library.compute(operation, view, None, axes, method, shape, code)


def sum(
    x: Any, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False, method: str = "exact"
) -> Any:
    """The true sum, rounded once to `dtype`: float64 for float64 input, and otherwise float32.

    `axis` and `keepdims` are NumPy's. The result is of x's own library and device. Another of METHODS
    adds the whole array in that method's order, taking the values row by row.
    """
    if method == "exact":
        if axis is None and dtype is None and not keepdims:
            total = (LIBRARIES.get(type(x)) or library_of(x)).quick_sum(x)
            if total is not None:
                return total
        return _reduce(SUM_AXES, x, axis, dtype, keepdims, 0)
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a method: choose from {_core.METHODS}")
    return _reduce(SUM, x, axis, dtype, keepdims, METHODS.index(method))


def mean(x: Any, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    """The true sum divided by the count, rounded once. The mean of nothing is NaN."""
    return _reduce(MEAN_AXES, x, axis, dtype, keepdims, 0)


def _gpu_and_stream(operand: Any) -> Any:
    return operand[5:] if type(operand) is tuple else (-1, 0)


def dot(x: Any, y: Any, dtype: Any = None) -> Any:
    """The exact sum of the exact products of two vectors of one type, rounded once."""
    library = LIBRARIES.get(type(x)) or library_of(x)
    if dtype is None and type(x) is type(y) and (total := library.quick_dot(x, y)) is not None:
        return total
    a, b = library.view(x), library_of(y).view(y)
    if len(a[2]) != 1 or a[2] != b[2]:
        raise ValueError(f"dot takes two vectors of one length, not shapes {tuple(a[2])} and {tuple(b[2])}")
    require_aligned(x, y)
    if a[1] != b[1]:
        raise TypeError(f"dot takes vectors of one type, not {NAMES[a[1]]} and {NAMES[b[1]]}")
    if _gpu_and_stream(a[0]) != _gpu_and_stream(b[0]):
        raise ValueError("dot takes vectors on one device and, on a GPU, on one stream")
    code = result_type(dtype, a[1])
    return library.compute(DOT, a, b[0], 0, 0, (), code)
