"""The one path that every statistic takes."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from . import _complex, _core
from ._convert import require_keys_aligned
from ._groups import Wanted, finish_groups, one_axis
from ._library import ALL_AXES, Details, Shape
from ._lookup import LIBRARIES, library_of
from ._terms import Terms, gather, unmasked
from ._types import result_type

METHODS: tuple[str, ...] = tuple(_core.METHODS.split(", "))
PLAIN_SUM = Details(_core.STATISTICS["sum"])
_LINEAR = (_core.STATISTICS["sum"], _core.STATISTICS["mean"])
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


def _axes(axis: Axis) -> int | Shape | None:
    if axis is None or type(axis) is int:
        return axis
    return tuple(map(operator.index, axis)) if isinstance(axis, Sequence) else operator.index(axis)


def finish(terms: Terms, axis: Axis, dtype: Any, keepdims: bool, method: int = 0) -> Any:
    library, view, code, details, _ = terms
    operation, code = _core.SUM if method else _core.REDUCE, result_type(dtype, code)
    if axis is None and not keepdims:
        return library.compute(operation, view, details, ALL_AXES, method, (), code)
    whole = details.shape or view[2]
    axes, shape = _reduced(whole, _axes(axis), bool(keepdims))
    if axes.bit_count() < len(whole):
        if method:
            raise ValueError("only the exact method sums along an axis")
        library.check_places(view)
    return library.compute(operation, view, details, axes, method, shape, code)


def _reduce_complex(
    x: Any,
    details: Details,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    where: Any,
    weights: Any,
    wanted: Wanted | None,
) -> Any:
    x, where = unmasked(x, where)
    if details.skipna:
        where = _complex.without_nan(x, where)
    terms = gather(_complex.split(x), details._replace(skipna=False), where, weights, axis, parts=1)
    shape, dtype = terms.values[2][:-1], _complex.part_type(dtype)
    if wanted is not None:
        return _complex.join(finish_groups(terms, one_axis(axis, len(shape)), dtype, wanted))
    axes = _reduced(shape, _axes(axis), False)[0]
    return _complex.join(finish(terms, [d for d in range(len(shape)) if axes >> d & 1], dtype, keepdims))


def reduce(
    x: Any,
    details: Details,
    axis: Axis,
    dtype: Any,
    keepdims: bool,
    where: Any,
    weights: Any,
    wanted: Wanted | None,
) -> Any:
    """`wanted` is None unless the results keep their axis."""
    library = LIBRARIES.get(type(x)) or library_of(x)
    if wanted is not None:
        axis = 0 if axis is None else axis
        require_keys_aligned(x, axis, wanted.by)
    elif axis is None and dtype is None and where is None and weights is None and not keepdims:
        result = library.quick(x, None if details is PLAIN_SUM else details)
        if result is not None:
            return result
    try:
        if where is None and weights is None and library.takes_as_it_is:
            view = library.view(x)
            terms = Terms(library, view, view[1], details, [])
        else:
            terms = gather(x, details, where, weights, axis)
    except TypeError:
        if details.statistic not in _LINEAR or not _complex.is_complex(x):
            raise
    else:
        return (
            finish(terms, axis, dtype, keepdims)
            if wanted is None
            else finish_groups(terms, axis, dtype, wanted)
        )
    return _reduce_complex(x, details, axis, dtype, keepdims, where, weights, wanted)


def sum_by_method(x: Any, axis: Axis, dtype: Any, keepdims: bool, method: str) -> Any:
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a method: choose from {_core.METHODS}")
    library = library_of(x)
    view = library.view(library.contiguous(x))
    return finish(Terms(library, view, view[1], PLAIN_SUM, []), axis, dtype, keepdims, METHODS.index(method))
