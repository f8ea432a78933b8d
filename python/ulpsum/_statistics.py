"""The reductions. Each result is the true value of the whole formula, rounded once.

`axis` and `keepdims` are NumPy's. `dtype` is the result's type: float64 for float64 input, and otherwise
float32. Only values count where `where` is true, and with `skipna` only those that are not NaN. A result
is of x's own library and device.

`by` has a key in [0, groups) for each place along the axis, and gives a result for each group. `window`
gives one for each place, from the values that end there; it is NaN where fewer than `min_count` (all) of
them count. Both work along axis 0 unless another is given.
"""

import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any

from ._accumulator import Accumulator
from ._core import STATISTICS
from ._groups import PREFIXES, Wanted
from ._library import Details, Shape
from ._lookup import LIBRARIES, library_of
from ._reduce import PLAIN_SUM, Axis, finish, reduce, sum_by_method
from ._terms import checked_ddof, gather
from ._types import NAMES, result_type


@functools.lru_cache(256)
def _details(name: str, skipna: bool, ddof: int = 0) -> Details:
    return Details(STATISTICS[name], bool(skipna), checked_ddof(ddof))


def _wanted(by: Any, groups: Any, window: Any, min_count: Any) -> Wanted | None:
    if by is None and groups is None and window is None and min_count is None:
        return None
    return Wanted(by, groups, window, min_count)


def sum(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = None,
    skipna: bool = False,
    by: Any = None,
    groups: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
    weights: Any = None,
    method: str = "exact",
) -> Any:
    """The sum, or that of the exact products with `weights`.

    Another of METHODS adds the whole array in that method's order, taking the values row by row.
    """
    wanted = _wanted(by, groups, window, min_count)
    if method == "exact":
        details = _details("sum", True) if skipna else PLAIN_SUM
        return reduce(x, details, axis, dtype, keepdims, where, weights, wanted)
    if skipna or where is not None or weights is not None or wanted is not None:
        raise ValueError("only the exact method takes where, skipna, weights, by or window")
    return sum_by_method(x, axis, dtype, keepdims, method)


def mean(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = None,
    skipna: bool = False,
    by: Any = None,
    groups: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
    weights: Any = None,
) -> Any:
    """The sum over the count, or over the sum of the weights. NaN if that is 0."""
    wanted = _wanted(by, groups, window, min_count)
    return reduce(x, _details("mean", skipna), axis, dtype, keepdims, where, weights, wanted)


def var(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = None,
    skipna: bool = False,
    by: Any = None,
    groups: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
    ddof: int = 0,
) -> Any:
    """The sum of squared distances from the mean, over the count less `ddof`. NaN for too few values."""
    wanted = _wanted(by, groups, window, min_count)
    return reduce(x, _details("var", skipna, ddof), axis, dtype, keepdims, where, None, wanted)


def std(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = None,
    skipna: bool = False,
    by: Any = None,
    groups: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
    ddof: int = 0,
) -> Any:
    """The square root of the true variance."""
    wanted = _wanted(by, groups, window, min_count)
    return reduce(x, _details("std", skipna, ddof), axis, dtype, keepdims, where, None, wanted)


def _norm_of_all(arrays: list[Any], dtype: Any, skipna: bool) -> Any:
    total, widest = Accumulator(squares=True), 0
    for x in arrays:
        total.add(x, skipna=skipna)
        widest = max(widest, gather(x, PLAIN_SUM, None, None).code)
    like = gather(arrays[0], PLAIN_SUM, None, None)
    code = result_type(dtype, widest)
    return like.library.scalar(total.norm(NAMES[code]), code, like.values)


def norm(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = None,
    skipna: bool = False,
    by: Any = None,
    groups: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
) -> Any:
    """The square root of the sum of squares. A list of arrays, of any shapes, counts as one array."""
    x = _listed(x)
    wanted = _wanted(by, groups, window, min_count)
    is_list = wanted is None and isinstance(x, (list, tuple)) and x and hasattr(x[0], "shape")
    if (
        is_list
        and axis is None
        and where is None
        and not keepdims
        and any(hasattr(a, "__dlpack__") for a in x)
    ):
        return _norm_of_all(x, dtype, skipna)
    return reduce(x, _details("norm", skipna), axis, dtype, keepdims, where, None, wanted)


nansum = functools.partial(sum, skipna=True)
nanmean = functools.partial(mean, skipna=True)
nanvar = functools.partial(var, skipna=True)
nanstd = functools.partial(std, skipna=True)


def _shape_of(x: Any) -> Shape:
    return tuple(x.shape if hasattr(x, "shape") else library_of(x).view(x)[2])


def _listed(x: Any) -> Any:
    return list(x) if isinstance(x, Iterator) else x


def cumsum(x: Any, axis: int | None = None, dtype: Any = None) -> Any:
    """Every prefix's sum, each rounded once. With no axis, x is taken row by row as one vector."""
    x = _listed(x)
    if hasattr(x, "mask") and not callable(x.mask):
        raise TypeError("cumsum takes no masked array: pass x.filled(0)")
    if axis is None:
        x = library_of(x).flattened(x)
    return reduce(x, PLAIN_SUM, axis, dtype, False, None, None, PREFIXES)


def vecdot(x: Any, y: Any, axis: int = -1, dtype: Any = None) -> Any:
    """The dot products along one axis. The other axes are broadcast, and the types may differ."""
    x, y = _listed(x), _listed(y)
    a, b, axis = _shape_of(x), _shape_of(y), operator.index(axis)
    if axis >= 0 and len(a) != len(b):
        raise ValueError("where the arrays differ in dimensions, count the axis from the end, as in axis=-1")
    if not -min(len(a), len(b)) <= axis < len(a):
        raise ValueError(f"axis {axis} is out of range for the shapes {a} and {b}")
    pairs = list(itertools.zip_longest(reversed(a), reversed(b), fillvalue=1))[::-1]
    if a[axis] != b[axis] or any(m != n and 1 not in (m, n) for m, n in pairs):
        raise ValueError(
            f"the shapes {a} and {b} must be equal along axis {axis}, and broadcast along the others"
        )
    shape = tuple(n if m == 1 else m for m, n in pairs)
    return finish(gather(x, PLAIN_SUM._replace(shape=shape), None, y), axis, dtype, False)


def dot(x: Any, y: Any, dtype: Any = None) -> Any:
    """The exact sum of the exact products of two vectors, whose types may differ."""
    library = LIBRARIES.get(type(x)) or library_of(x)
    if dtype is None and type(x) is type(y) and (total := library.quick_dot(x, y)) is not None:
        return total
    x, y = _listed(x), _listed(y)
    a, b = _shape_of(x), _shape_of(y)
    if len(a) != 1 or a != b:
        raise ValueError(f"dot takes two vectors of one length, not shapes {a} and {b}")
    return finish(gather(x, PLAIN_SUM, None, y), None, dtype, False)
