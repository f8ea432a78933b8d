"""Turns a request into calls of the operators. torch.compile reads this, so it is plain Python."""

from typing import Any

import torch
from torch import Tensor

from .. import _complex
from .._arrays.convert import to_numpy
from .._arrays.library import need_bool, need_integers
from .._arrays.lists import as_numpy
from .._request import Request, axes_of, checked_ddof, checked_groups, checked_window
from .._terms import axes_after, need_broadcast
from .._types import CODES, NAMES

_FLOATS = {name: getattr(torch, name) for name in NAMES.values()}


def _tensor(given: Any, like: Tensor, are_numbers: bool = False) -> Tensor:
    """Refuses whatever a call without the operators would, such as integers that float64 would round."""
    if isinstance(given, Tensor):
        return given
    if torch.compiler.is_dynamo_compiling():
        dtype = torch.float64 if are_numbers and not hasattr(given, "dtype") else None
        return torch.as_tensor(given, dtype=dtype, device=like.device)
    return torch.as_tensor((as_numpy if are_numbers else to_numpy)(given).copy(), device=like.device)


def _float_dtype(dtype: Any) -> torch.dtype:
    return dtype if dtype in _FLOATS.values() else _FLOATS[NAMES[CODES[dtype]]]


def _result_dtype(wanted: Any, x: Tensor, weights: Tensor | None) -> torch.dtype:
    """Integer weights count as float64."""
    is_wide = _float_dtype(x.dtype) == torch.float64
    if weights is not None:
        is_wide = is_wide or not weights.is_floating_point() or _float_dtype(weights.dtype) == torch.float64
    return _float_dtype(wanted) if wanted is not None else torch.float64 if is_wide else torch.float32


def _keys(by: Any, like: Tensor) -> Tensor:
    keys = _tensor(by, like)
    are_integers = not (keys.is_floating_point() or keys.is_complex() or keys.dtype == torch.bool)
    need_integers(are_integers or not keys.numel(), keys.dtype)
    return keys if keys.dtype == torch.int32 else keys.long()


def _with_tensors(x: Tensor, request: Request) -> Request:
    """The request's arrays become tensors that broadcast to x, and its axis a list."""
    shape = request.shape or x.shape
    axes, where, weights = axes_of(request, len(shape)), request.where, request.weights
    if where is not None:
        where = _tensor(where, x)
        need_bool(where.dtype == torch.bool, where.dtype)
        need_broadcast("where", where.shape, shape)
    if weights is not None:
        weights = _tensor(weights, x, are_numbers=True)
        axis = axes[0] if len(axes) == 1 and request.shape is None else None
        weights = weights[(..., *[None] * axes_after(weights.shape, shape, axis))]
        need_broadcast("the weights", weights.shape, shape)
    return request._replace(axis=axes, where=where, weights=weights)


def _grouping(x: Tensor, request: Request) -> tuple[Any, ...]:
    """The last arguments of a statistic's operator."""
    if request.window is not None:
        return (None, 0, *checked_window(request))
    if request.by is None:
        return ()
    keys = _keys(request.by, x)
    if request.groups is not None:
        return keys, checked_groups(request.groups, keys.shape, x.shape[request.axis[0]])
    checked_groups(1, keys.shape, x.shape[request.axis[0]])
    groups = keys.max().clamp(min=0).item() + 1 if keys.numel() else 0
    torch._check(groups >= 0)
    return keys, groups


def _reduce_real(x: Tensor, request: Request) -> Tensor:
    dtype = _result_dtype(request.dtype, x, request.weights)
    if request.is_running:
        return torch.ops.ulpsum.cumsum(x, request.axis[0], dtype)
    terms = (request.weights, request.where, bool(request.skipna), checked_ddof(request.ddof))
    operator = getattr(torch.ops.ulpsum, request.name).default
    results = operator(x, request.axis, dtype, *terms, *_grouping(x, request))
    return results if request.keepdims or request.keeps_axis else results.squeeze(request.axis)


def reduce_by_operator(x: Any, request: Request) -> Tensor:
    """x is a tensor, or a list of them. As in any list, their values count as float64."""
    if not isinstance(x, Tensor):
        x = torch.stack([item.double() for item in x])
    if request.is_running and request.axis is None:
        x = x.reshape(-1)
    request = _with_tensors(x, request)
    if not x.is_complex() or not _complex.is_allowed(request):
        return _reduce_real(x, request)
    where = _complex.without_nan(x, request.where) if request.skipna else request.where
    of_parts = request._replace(
        dtype=_complex.part_type(request.dtype),
        skipna=False,
        where=None if where is None else where[..., None],
        weights=None if request.weights is None else request.weights[..., None],
    )
    return torch.view_as_complex(_reduce_real(torch.view_as_real(x.resolve_conj()), of_parts))


def index_add_by_operator(out: Tensor, index: Any, values: Any) -> Tensor:
    if not out.ndim:
        raise ValueError("out must have at least one dimension")
    keys, values = _keys(index, out), _tensor(values, out, are_numbers=True)
    need_broadcast("the values", values.shape, (*keys.shape[:1], *out.shape[1:]))
    return out.copy_(torch.ops.ulpsum.index_add(out, 0, keys, values[(None,) * (out.ndim - values.ndim)]))


def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """torch.index_select, whose gradient is here an exact scatter-add.

    `index` may have any shape, so index_select(table, 0, ids) is an embedding.
    """
    keys, (dim,) = _keys(index, x), axes_of(Request("sum", dim), x.ndim)
    selected = torch.ops.ulpsum.index_select(x, dim, keys.reshape(-1))
    return selected.reshape((*x.shape[:dim], *keys.shape, *x.shape[dim + 1 :]))
