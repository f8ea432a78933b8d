"""The exact totals of one chunk of an array, which merge with those of other chunks in any order.

core/stacks/stacks.h says how they are held.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays.library import Grouping, Shape
from ._arrays.lookup import library_of
from ._arrays.numpy import DTYPES
from ._groups import first_bad_key
from ._reduce import reduced
from ._request import Request, details_of
from ._terms import gather
from ._types import CODES


class Level(NamedTuple):
    total: int
    scale: int
    values: Any


class Partial(NamedTuple):
    shape: Shape  # of the results, with every axis kept
    terms: int  # of each result
    levels: list[Level]

    def add_level(self, total: int, scale: int) -> int:
        """Returns its address."""
        self.levels.append(Level(total, scale, np.full(self.shape, -0.0)))
        return int(self.levels[-1].values.ctypes.data)

    def __sizeof__(self) -> int:  # Dask's scheduler asks
        return sum(level.values.nbytes for level in self.levels)


def _is_own_level(x: Any, request: Request) -> bool:
    """For a chunk with one value for each result, as a single time step has. Doubles might overflow."""
    has_more = request.skipna or any(
        array is not None for array in (request.where, request.weights, request.by)
    )
    return (
        request.name in ("sum", "mean") and type(x) is np.ndarray and x.dtype == np.float32 and not has_more
    )


def _stack(x: Any, request: Request, grouping: Grouping | None = None) -> Partial:
    details = details_of(request.name, request.skipna)._replace(grouping=grouping)
    terms = gather(x, details, request.where, request.weights)
    axes, shape = reduced(x.shape, request.axis, True)
    if grouping:
        shape = tuple(grouping.groups if d in request.axis else n for d, n in enumerate(shape))
    partial = Partial(shape, 0 if grouping else math.prod(x.shape[d] for d in request.axis), [])
    if shape == x.shape and _is_own_level(x, request):
        partial.levels.append(Level(_core.SUM_TOTAL, 0, x))
    elif x.size:
        _core.stack(terms.values.operand, terms.details, axes, partial.add_level)
    return partial


def _stack_groups(x: Any, request: Request) -> Partial:
    """Sorts the chunk by its keys, which makes each group a segment."""
    (axis,) = request.axis
    keys = library_of(request.by).key_view(request.by).array.reshape(-1)
    if words := first_bad_key(keys, request.groups):
        raise ValueError(f"a key is out of range: in one chunk, {words}")
    order = np.argsort(keys)
    x, where, weights = (
        a if a is None or a.shape[axis] == 1 else a.take(order, axis)
        for a in (x, request.where, request.weights)
    )
    sizes = np.bincount(keys, minlength=request.groups)
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    segments = Grouping(_core.SEGMENTS, request.groups, offsets, offsets.itemsize)
    partial = _stack(x, request._replace(where=where, weights=weights), segments)
    partial.add_level(_core.COUNT_TOTAL, 0)
    partial.levels[-1].values[...] = sizes.reshape(-1, *[1] * (x.ndim - 1 - axis))
    return partial


def partial_of(x: Any, request: Request) -> Partial:
    """The request's axis is a tuple, and its arrays have as many dimensions as x."""
    return _stack(x, request) if request.by is None else _stack_groups(x, request)


def _levels_of(partials: Sequence[Partial]) -> list[Level]:
    """Those that have come from another process may be out of line."""
    levels = (level for partial in partials for level in partial.levels)
    return [level._replace(values=np.require(level.values, None, ["C", "A"])) for level in levels]


def _addresses(levels: list[Level]) -> list[tuple[int, int, int, int]]:
    return [
        (level.total, level.scale, level.values.ctypes.data, CODES[level.values.dtype]) for level in levels
    ]


def merge(partials: Sequence[Partial]) -> Partial:
    if len(partials) == 1:
        return partials[0]
    levels = _levels_of(partials)
    merged = Partial(partials[0].shape, sum(partial.terms for partial in partials), [])
    _core.merge_stacks(_addresses(levels), math.prod(merged.shape), merged.add_level)
    return merged


def rounded(partials: Sequence[Partial], request: Request, is_weighted: bool, code: int) -> Any:
    levels = _levels_of(partials)
    details = details_of(request.name, False, request.ddof)
    wanted = (details.statistic, is_weighted, details.ddof, code, sum(partial.terms for partial in partials))
    results = np.empty(partials[0].shape, DTYPES[code])
    _core.round_stacks(_addresses(levels), results.size, wanted, results.ctypes.data)
    return results
