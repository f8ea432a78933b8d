"""The commonest calls, with their checks remembered. On small arrays that saves most of the time.

Each returns None for a call that must take the general path, which also words any error.
"""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _core
from ._arrays.library import Details, Grouping, Library, NeedsOperatorError, Shape, View, new_details
from ._reduce import hashable_axis, reduced
from ._request import PLAIN_SUM, details_of, make_request, one_axis
from ._types import common_type, result_type

_OF_WHOLE = frozenset({"skipna", "ddof", "correction"})
_PLAIN = _OF_WHOLE | {"keepdims", "keepdim", "dim"}
_WITH_ARRAYS = _PLAIN | {"where", "weights"}
_PREFIXES = PLAIN_SUM._replace(grouping=Grouping(_core.PREFIXES))
_DECLINED = (NeedsOperatorError, TypeError)  # such as for complex values, or a list of axes


class _Plan(NamedTuple):
    details: Details
    axes: int
    shape: Shape
    code: int


@functools.lru_cache(256, typed=True)
def _plan(name: str, shape: Shape, code: int, axis: Any, dtype: Any, /, **options: Any) -> _Plan:
    request = make_request(name, axis, dtype, options)
    if hasattr(request.axis, "requires_grad"):
        raise TypeError("a tensor may change, and so is not remembered")
    axes, kept = reduced(shape, hashable_axis(request.axis), request.keepdims)
    return _Plan(details_of(name, request.skipna, request.ddof), axes, kept, result_type(dtype, code))


@functools.lru_cache(256)
def _details_of_whole(name: str, **options: Any) -> Details:
    request = make_request(name, None, None, options)
    return details_of(name, request.skipna, request.ddof)


def _is_like(other: View, values: View) -> bool:
    return other.shape == values.shape and other.place == values.place


def _with_arrays(library: Library, name: str, x: Any, axis: Any, dtype: Any, options: dict[str, Any]) -> Any:
    """For a mask and weights of x's own class and shape."""
    values, where, weights = library.view(x), options.pop("where", None), options.pop("weights", None)
    code, mask, factors = values.code, None, None
    if where is not None and (
        type(where) is not type(x) or not _is_like(mask := library.mask_view(where), values)
    ):
        return None
    if weights is not None:
        factors = library.view(weights) if type(weights) is type(x) else None
        if factors is None or not _is_like(factors, values):
            return None
        code, options["weights"] = common_type(code, factors.code), True  # not every statistic has them
    plain, axes, shape, code = _plan(name, values.shape, code, axis, dtype, **options)
    operands = (factors and factors.operand, 0, mask and mask.operand, 0)
    details = new_details((plain.statistic, plain.skipna, plain.ddof, *operands, None, None))
    return library.compute(_core.REDUCE, values, details, axes, 0, shape, code)


def statistic(library: Library, name: str, x: Any, axis: Any, dtype: Any, options: Mapping[str, Any]) -> Any:
    if not library.is_simple:
        return None
    try:
        if options and axis is None and dtype is None and _OF_WHOLE.issuperset(options):
            result = library.quick(x, _details_of_whole(name, **options))
            if result is not None:
                return result
        if _PLAIN.issuperset(options):
            view = library.view(x)
            details, axes, shape, code = _plan(name, view.shape, view.code, axis, dtype, **options)
            return library.compute(_core.REDUCE, view, details, axes, 0, shape, code)
        is_known = _WITH_ARRAYS.issuperset(options)
        return _with_arrays(library, name, x, axis, dtype, dict(options)) if is_known else None
    except _DECLINED:
        return None


def cumsum(library: Library, x: Any, axis: Any, dtype: Any) -> Any:
    """On the CPU, which needs no memory from the array's library."""
    try:
        view = library.view(x) if library.is_simple else None
    except _DECLINED:
        return None
    if view is None or view.place or (axis is None and len(view.shape) != 1):
        return None
    axes = 1 if axis is None else 1 << one_axis(axis, len(view.shape))
    return library.compute(_core.REDUCE, view, _PREFIXES, axes, 0, view.shape, result_type(dtype, view.code))


def vecdot(library: Library, x: Any, y: Any, axis: Any, dtype: Any) -> Any:
    if type(x) is not type(y) or type(axis) is not int:
        return None
    total = library.quick_dot(x, y) if dtype is None and axis in (0, -1) else None
    if total is not None:
        return total
    return statistic(library, "sum", x, axis, dtype, {"weights": y})
