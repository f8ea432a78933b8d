"""The reductions. Each result is the true value of the whole formula, rounded once."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, ValuesView
from typing import Any, TypeVar, Unpack

from . import _shortcuts
from ._arrays.convert import is_from
from ._arrays.library import NeedsOperatorError, Shape
from ._arrays.lookup import library_of
from ._groups import add_at_keys
from ._norms import norm_of_all
from ._reduce import sum_by_method
from ._request import Axis, MeanOptions, Options, Request, SpreadOptions, either, make_request, need_known
from ._route import eager_library, evaluate, is_tensor, statistic

_Function = TypeVar("_Function", bound=Callable[..., Any])
_COMMON_OPTIONS = """

    The result is of x's own library and device.

    axis, keepdims: as in NumPy. Or dim and keepdim, as in PyTorch; a DataArray's dim is a name.
    dtype: the result's type. By default float64 for float64 input, and otherwise float32.
    where: only values count where this is true.
    skipna: if true, NaN does not count.
    by, groups: a key in [0, groups) for each place along the axis (0 by default), for a result per group.
    window, min_count: a result for each place along the axis, from the `window` values that end there.
        It is NaN where fewer than min_count (all) of them count.
    """


def _with_common_options(function: _Function) -> _Function:
    function.__doc__ = (function.__doc__ or "").rstrip() + _COMMON_OPTIONS
    return function


@_with_common_options
def sum(
    x: Any, axis: Axis = None, dtype: Any = None, *, method: str = "exact", **options: Unpack[MeanOptions]
) -> Any:
    """The sum, or that of the exact products with `weights`.

    Another of METHODS adds the whole array in that method's order, taking the values row by row.
    """
    if method == "exact":
        return statistic("sum", x, axis, dtype, options)
    return sum_by_method(x, make_request("sum", axis, dtype, options), method)


@_with_common_options
def mean(x: Any, axis: Axis = None, dtype: Any = None, **options: Unpack[MeanOptions]) -> Any:
    """The sum over the count, or with `weights` over their sum. NaN if that is 0."""
    return statistic("mean", x, axis, dtype, options)


@_with_common_options
def var(x: Any, axis: Axis = None, dtype: Any = None, **options: Unpack[SpreadOptions]) -> Any:
    """The sum of squared distances from the mean, over the count less `ddof`. NaN for too few values.

    `correction` is another name for `ddof`. It is 0 by default, as in NumPy, where PyTorch's is 1.
    """
    return statistic("var", x, axis, dtype, options)


@_with_common_options
def std(x: Any, axis: Axis = None, dtype: Any = None, **options: Unpack[SpreadOptions]) -> Any:
    """The square root of the true variance, with the same `ddof` or `correction`."""
    return statistic("std", x, axis, dtype, options)


@_with_common_options
def norm(x: Any, axis: Axis = None, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The square root of the sum of squares. A list of arrays, of any shapes, counts as one array."""
    x = _listed(x)
    if (
        isinstance(x, (list, tuple))
        and x
        and hasattr(x[0], "shape")
        and any(hasattr(a, "__dlpack__") for a in x)
    ):
        request = make_request("norm", axis, dtype, options)
        if request.axis is None and request.where is None and not (request.keepdims or request.keeps_axis):
            return norm_of_all(x, request)
    return statistic("norm", x, axis, dtype, options)


nansum = functools.partial(sum, skipna=True)
nanmean = functools.partial(mean, skipna=True)
nanvar = functools.partial(var, skipna=True)
nanstd = functools.partial(std, skipna=True)


def _shape_of(x: Any) -> Shape:
    return tuple(x.shape if hasattr(x, "shape") else library_of(x).view(x).shape)


def _listed(x: Any) -> Any:
    return list(x) if not hasattr(x, "shape") and isinstance(x, (Iterator, ValuesView)) else x


def cumsum(x: Any, axis: int | None = None, dtype: Any = None, *, dim: Any = None) -> Any:
    """Every prefix's sum, each rounded once. With no axis, x is taken row by row as one vector."""
    axis = axis if dim is None else either(axis, dim)
    library = eager_library(x)
    if library is not None and (sums := _shortcuts.cumsum(library, x, axis, dtype)) is not None:
        return sums
    if library is not None and is_from(type(x), "numpy.ma", "MaskedArray"):
        raise TypeError("cumsum takes no masked array: pass x.filled(0)")
    return evaluate(_listed(x), Request("sum", axis, dtype, is_running=True))


def _broadcast_shape(a: Shape, b: Shape, axis: int) -> Shape:
    need_known(a + b)
    if axis >= 0 and len(a) != len(b):
        raise ValueError("where the arrays differ in dimensions, count the axis from the end, as in axis=-1")
    if not -min(len(a), len(b)) <= axis < len(a):
        raise ValueError(f"axis {axis} is out of range for the shapes {a} and {b}")
    pairs = list(itertools.zip_longest(a[::-1], b[::-1], fillvalue=1))[::-1]
    if a[axis] != b[axis] or any(m != n and m != 1 and n != 1 for m, n in pairs):
        raise ValueError(
            f"the shapes {a} and {b} must be equal along axis {axis}, and broadcast along the others"
        )
    return tuple(n if m == 1 else m for m, n in pairs)


def vecdot(x: Any, y: Any, axis: Any = None, dtype: Any = None, *, dim: Any = None) -> Any:
    """The dot products along one axis, by default the last. Others are broadcast. The types may differ."""
    axis = axis if dim is None else either(axis, dim)
    axis = -1 if axis is None else axis
    library = eager_library(x)
    if library is not None and (dots := _shortcuts.vecdot(library, x, y, axis, dtype)) is not None:
        return dots
    if library is not None and library.has_labels and library_of(y).has_labels:  # these broadcast by name
        return evaluate(x, Request("sum", axis, dtype, weights=y, shape=()))
    if library is not None and library.has_labels and axis in x.dims:
        axis = x.get_axis_num(axis) - x.ndim
    x, y, axis = _listed(x), _listed(y), operator.index(axis)
    shape = _broadcast_shape(_shape_of(x), _shape_of(y), axis)
    return evaluate(x, Request("sum", axis, dtype, weights=y, shape=shape))


def dot(x: Any, y: Any, dtype: Any = None) -> Any:
    """The exact sum of the exact products of two vectors, whose types may differ."""
    library = eager_library(x) if dtype is None and type(x) is type(y) else None
    if library is not None and (total := library.quick_dot(x, y)) is not None:
        return total
    x, y = _listed(x), _listed(y)
    a, b = _shape_of(x), _shape_of(y)
    need_known(a + b)
    if len(a) != 1 or a != b:
        raise ValueError(f"dot takes two vectors of one length, not shapes {a} and {b}")
    return evaluate(x, Request("sum", None, dtype, weights=y, shape=a))


def index_add(out: Any, index: Any, values: Any) -> Any:
    """Adds values[i] to out[index[i]], in place, and returns out.

    Each entry becomes the true sum of its old value and all that is added to it, rounded once. `values` is
    broadcast, and may be of another type. An index out of range raises ValueError, and changes nothing.
    """
    if eager_library(out) is not None:
        try:
            add_at_keys(out, index, values)
            return out
        except NeedsOperatorError:
            if not is_tensor(out):
                raise
    from ._operators.calls import index_add_by_operator

    return index_add_by_operator(out, index, values)
