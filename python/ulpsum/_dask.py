"""Dask's arrays. A reduction is lazy, and its bits do not depend on the chunks or the scheduler."""

import functools
import math
import operator
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph

from . import _complex, _partials, _stacks
from ._arrays.convert import to_numpy
from ._arrays.lists import as_numpy
from ._arrays.numpy import DTYPES
from ._reduce import reduce
from ._request import Request, axes_of, checked_groups, checked_window, need_known
from ._terms import axes_after, need_broadcast, unmasked
from ._types import CODES

# Dask's own 16 would hold too much at once, as exact totals are several times the size of its own.
MERGED_AT_ONCE = 4
_ARRAY_FIELDS = ("where", "weights", "by")


def _without_empty_chunks(x: Any) -> Any:
    """Dask cannot broadcast or reshape an array that has them."""
    for axis, lengths in enumerate(x.chunks):
        if len(lengths) > 1 and 0 in lengths:
            kept = [index for index, length in enumerate(lengths) if length] or [0]
            x = x.blocks[(slice(None),) * axis + (kept,)]
    return x


def _lazy(x: Any, are_numbers: bool = False) -> Any:
    if isinstance(x, da.Array):
        return _without_empty_chunks(x)
    if isinstance(x, np.ma.MaskedArray):
        return da.from_array(x, asarray=False)
    return da.from_array((as_numpy if are_numbers else to_numpy)(x))


def _padded(x: Any, dims: int, after: int = 0) -> Any:
    """With axes of length 1: `after` of them at the end, and the rest in front."""
    return x[(None,) * (dims - x.ndim - after) + (...,) + (None,) * after]


def _need_broadcast(name: str, x: Any, to: Any) -> None:
    """A length that is not yet known is checked when the chunks meet."""
    if not any(math.isnan(length) for length in (*x.shape, *to.shape)):
        need_broadcast(name, x.shape, to.shape)


def _with_lazy_arrays(x: Any, request: Request) -> Request:
    """The request's arrays all get x's dimensions, and its axis becomes a tuple."""
    axes = tuple(axes_of(request, x.ndim))
    if request.by is not None or request.window is not None:
        need_known(x.shape)
    where, weights, by, groups = request.where, request.weights, request.by, request.groups
    if where is not None:
        where = _lazy(where)
        _need_broadcast("where", where, x)
        where = _padded(where, x.ndim)
    if weights is not None:
        weights = _lazy(weights, are_numbers=True)
        axis = axes[0] if len(axes) == 1 and request.shape is None else None
        weights = _padded(weights, x.ndim, axes_after(weights.shape, x.shape, axis))
        _need_broadcast("the weights", weights, x)
    if by is not None:
        by = _lazy(by)
        if groups is None:
            groups = max(int(by.max().compute()), 0) + 1 if by.size else 0
        groups = checked_groups(operator.index(groups), by.shape, x.shape[axes[0]])
        by = _padded(by, x.ndim, x.ndim - 1 - axes[0])
    return request._replace(axis=axes, where=where, weights=weights, by=by, groups=groups, shape=None)


def _arrays_of(request: Request) -> dict[str, Any]:
    return {name: getattr(request, name) for name in _ARRAY_FIELDS if getattr(request, name) is not None}


def _result_dtype(x: Any, request: Request) -> Any:
    """A trial on one value also refuses at once whatever the chunks would."""
    samples: dict[str, Any] = {
        name: np.zeros((1,) * x.ndim, a.dtype) for name, a in _arrays_of(request).items()
    }
    if request.by is not None:
        samples.update(by=samples["by"].reshape(1), groups=1)
    return reduce(np.zeros((1,) * x.ndim, x.dtype), request._replace(**samples)).dtype


def _on_host(block: Any) -> Any:
    return block.get() if hasattr(block, "__cuda_array_interface__") else block


def _call_on_blocks(x: Any, *blocks: Any, step: Any, request: Request, names: tuple[str, ...]) -> Any:
    arrays = {name: _on_host(block) for name, block in zip(names, blocks, strict=True)}
    return step(_on_host(x), request._replace(**arrays))


def _without_arrays(request: Request) -> Request:
    return request._replace(where=None, weights=None, by=None)


def _each_chunk(step: Any, x: Any, request: Request, dtype: Any) -> Any:
    """Calls step(chunk, request) with the request's arrays cut to match."""
    arrays, index = _arrays_of(request), tuple(range(x.ndim))
    call = functools.partial(
        _call_on_blocks, step=step, request=_without_arrays(request), names=tuple(arrays)
    )
    pairs = [item for array in (x, *arrays.values()) for item in (array, index)]
    return da.blockwise(call, index, *pairs, meta=np.empty((0,) * x.ndim, dtype), token="ulpsum-chunk")


def _as_it_is(block: Any, **_: Any) -> Any:
    return block


def _listed(blocks: Any) -> list[Any]:
    return list(flatten(blocks)) if isinstance(blocks, list) else [blocks]


def _merge(blocks: Any, **_: Any) -> Any:
    return _partials.merge(_listed(blocks))


def _round(blocks: Any, axis: Any, keepdims: bool, how: tuple[Request, bool, int]) -> Any:
    results = _partials.rounded(_listed(blocks), *how)
    return results if keepdims else results.squeeze(axis)[()]


def _tree(x: Any, request: Request, dtype: Any) -> Any:
    keepdims = bool(request.keepdims) or request.by is not None
    how = (_without_arrays(request), request.weights is not None, CODES[dtype])
    return da.reduction(
        _each_chunk(_partials.partial_of, x, request, dtype),
        _as_it_is,
        functools.partial(_round, how=how),
        combine=_merge,
        axis=request.axis,
        keepdims=keepdims,
        dtype=dtype,
        split_every=dask.config.get("split_every", MERGED_AT_ONCE),
        name=f"ulpsum-{request.name}",
        concatenate=False,
        output_size=1 if request.by is None else request.groups,
        meta=np.empty((0,) * x.ndim, dtype),
    )


def _windows(x: Any, request: Request, dtype: Any) -> Any:
    """Each chunk borrows the window's length from those before it."""
    (axis,) = request.axis
    depth = min(checked_window(request)[0], x.shape[axis]) - 1
    arrays = {name: da.broadcast_to(array, x.shape) for name, array in _arrays_of(request).items()}
    call = functools.partial(
        _call_on_blocks, step=reduce, request=_without_arrays(request), names=tuple(arrays)
    )
    return da.map_overlap(
        call,
        x,
        *arrays.values(),
        depth={axis: (max(depth, 0), 0)},
        boundary="none",
        meta=np.empty((0,) * x.ndim, dtype),
    )


def _rows(block: Any, axis: int) -> Any:
    values, shown = unmasked(_on_host(block), None)
    if shown is not None:
        raise TypeError("cumsum takes no masked array: pass dask.array.ma.filled(x, 0)")
    return np.moveaxis(values, axis, 0)


def _carry(stack: Any, block: Any, axis: int) -> Any:
    return _stacks.add_rows(stack, _rows(block, axis))


def _run_on(stack: Any, block: Any, request: Request) -> Any:
    """The exact sum of all earlier chunks goes in front, as a few more rows."""
    (axis,) = request.axis
    rows = _rows(block, axis)
    joined = rows if stack is None else np.concatenate([stack, rows], dtype="f8")
    sums = reduce(joined, request._replace(axis=0))
    return np.moveaxis(sums[len(joined) - len(rows) :], 0, axis)


def _running(x: Any, request: Request, dtype: Any) -> Any:
    (axis,) = request.axis
    name = f"ulpsum-cumsum-{tokenize(x, axis, dtype)}"
    run_on = functools.partial(_run_on, request=request._replace(dtype=dtype))
    tasks: dict[Any, Any] = {}
    for place in np.ndindex(x.numblocks):
        before = (*place[:axis], place[axis] - 1, *place[axis + 1 :])
        carried = (f"carry-{name}", *before) if place[axis] else None
        tasks[name, *place] = (run_on, carried, (x.name, *place))
        tasks[f"carry-{name}", *place] = (_carry, carried, (x.name, *place), axis)
    graph = HighLevelGraph.from_collections(name, tasks, [x])
    return da.Array(graph, name, x.chunks, meta=np.empty((0,) * x.ndim, dtype))


def _join(real: Any, imaginary: Any) -> Any:
    return _complex.join(np.stack([real, imaginary], -1))


def _reduce_real(x: Any, request: Request, dtype: Any) -> Any:
    route = _running if request.is_running else _tree if request.window is None else _windows
    return route(x, request._replace(dtype=dtype), dtype)


def reduce_lazily(x: Any, request: Request) -> Any:
    x = _lazy(x)
    if request.is_running and request.axis is None:
        x = x.reshape(-1)
    if request.shape:
        x = da.broadcast_to(x, request.shape)
    lazy = _with_lazy_arrays(x, request)
    dtype = _result_dtype(x, lazy._replace(shape=request.shape and (1,) * x.ndim))
    if dtype.kind != "c":
        return _reduce_real(x, lazy, dtype)
    if lazy.skipna:
        lazy = lazy._replace(where=_complex.without_nan(da.ma.getdata(x), lazy.where), skipna=False)
    part = DTYPES[CODES[_complex.part_type(dtype)]]
    real, imaginary = (_reduce_real(values, lazy, part) for values in (x.real, x.imag))
    return da.map_blocks(_join, real, imaginary, meta=np.empty((0,) * real.ndim, dtype))


def _add_chunk(x: Any, request: Request, empty: Any) -> Any:
    return (empty + empty).add(x, where=request.where, skipna=request.skipna, weights=request.weights)


def accumulate(empty: Any, x: Any, request: Request) -> Any:
    """An accumulator like that empty one, of all the chunks."""
    x = _lazy(x)
    request = _with_lazy_arrays(x, request._replace(where=None if request.where is True else request.where))
    chunks = _each_chunk(functools.partial(_add_chunk, empty=empty), x, request, object)
    return sum(dask.compute(*chunks.to_delayed().ravel()), empty)
