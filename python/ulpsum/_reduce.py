"""The one path that every statistic of an array in memory takes."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from . import _complex, _core
from ._arrays.convert import require_keys_aligned
from ._arrays.library import ALL_AXES, Shape
from ._arrays.lookup import LIBRARIES, library_of
from ._groups import finish_groups
from ._request import PLAIN_SUM, Axis, Request, axes_of, details_of, listed_axes, one_axis
from ._terms import Terms, gather, unmasked
from ._types import result_type

METHODS: tuple[str, ...] = tuple(_core.METHODS.split(", "))


@functools.lru_cache(256)
def reduced(shape: Shape, axis: int | Shape | None, keepdims: bool) -> tuple[int, Shape]:
    """The axes as bits, and the shape of the results."""
    axes = listed_axes(axis, len(shape))
    kept = [1 if d in axes else length for d, length in enumerate(shape) if keepdims or d not in axes]
    return sum(1 << d for d in axes), tuple(kept)


def hashable_axis(axis: Axis) -> int | Shape | None:
    if axis is None or type(axis) is int:
        return axis
    return tuple(map(operator.index, axis)) if isinstance(axis, Sequence) else operator.index(axis)


def _finish(terms: Terms, axis: Axis, dtype: Any, keepdims: bool, method: int = 0) -> Any:
    library, view, code, details, _ = terms
    operation, code = _core.SUM if method else _core.REDUCE, result_type(dtype, code)
    if axis is None and not keepdims:
        return library.compute(operation, view, details, ALL_AXES, method, (), code)
    whole = details.shape or view.shape
    axes, shape = reduced(whole, hashable_axis(axis), bool(keepdims))
    if axes.bit_count() < len(whole):
        if method:
            raise ValueError("only the exact method sums along an axis")
        library.check_places(view)
    return library.compute(operation, view, details, axes, method, shape, code)


def _reduce_complex(x: Any, request: Request) -> Any:
    x, where = unmasked(x, request.where)
    if request.skipna:
        where = _complex.without_nan(x, where)
    terms = gather(_complex.split(x), details_of(request.name), where, request.weights, request.axis, parts=1)
    axes, dtype = axes_of(request, len(terms.values.shape) - 1), _complex.part_type(request.dtype)
    if request.keeps_axis:
        return _complex.join(finish_groups(terms, axes[0], dtype, request))
    return _complex.join(_finish(terms, axes, dtype, request.keepdims))


def reduce(x: Any, request: Request) -> Any:
    library = LIBRARIES.get(type(x)) or library_of(x)
    details = details_of(request.name, request.skipna, request.ddof)
    if request.shape is not None:
        details = details._replace(shape=request.shape)
    keeps_axis = request.keeps_axis
    axis = 0 if keeps_axis and request.axis is None else request.axis
    if request.is_running and request.axis is None:
        x = library.flattened(x)
        library = library_of(x)
    if request.by is not None and not (library.is_simple and library_of(request.by).is_simple):
        require_keys_aligned(x, axis, request.by)
    try:
        if request.where is None and request.weights is None and library.is_simple:
            view = library.view(x)
            terms = Terms(library, view, view.code, details, [])
        else:
            terms = gather(x, details, request.where, request.weights, None if request.shape else axis)
    except TypeError:
        if not _complex.is_allowed(request) or not _complex.is_complex(x):
            raise
    else:
        if keeps_axis:
            return finish_groups(terms, one_axis(axis, len(terms.values.shape)), request.dtype, request)
        return _finish(terms, axis, request.dtype, request.keepdims)
    return _reduce_complex(x, request._replace(axis=axis))


def sum_by_method(x: Any, request: Request, method: str) -> Any:
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a method: choose from {_core.METHODS}")
    if request.skipna or request.where is not None or request.weights is not None or request.keeps_axis:
        raise ValueError("only the exact method takes where, skipna, weights, by or window")
    library = library_of(x)
    view = library.view(library.contiguous(x))
    terms = Terms(library, view, view.code, PLAIN_SUM, [])
    return _finish(terms, request.axis, request.dtype, request.keepdims, METHODS.index(method))
