"""xarray's DataArrays: dimensions go by name, and the result keeps its labels."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr

from ._arrays.convert import require_broadcast_aligned, require_keys_aligned
from ._request import Request, listed_axes, one_axis
from ._route import evaluate
from ._terms import axes_after


def _named_dims(x: Any, axis: Any) -> list[Hashable]:
    """From names, or from numbers."""
    names = []
    for given in axis if isinstance(axis, (list, tuple, set)) else [axis]:
        if given not in x.dims and not hasattr(given, "__index__"):
            raise ValueError(f"{given!r} is not one of the dimensions {x.dims}")
        names.append(given if given in x.dims else x.dims[listed_axes(given, x.ndim)[0]])
    return names


def _dims_of(x: Any, request: Request) -> list[Hashable]:
    if request.axis is not None and request.axis is not ...:
        return _named_dims(x, request.axis)
    if isinstance(request.by, xr.DataArray):
        return _named_dims(x, request.by.dims)
    return list(x.dims[:1] if request.keeps_axis else x.dims)


def _need_aligned(name: str, other: Any, x: Any) -> None:
    if not set(other.dims) <= set(x.dims):
        raise ValueError(f"the dimensions {other.dims} of {name} are not all among {x.dims}")
    try:
        xr.align(x, other, join="exact", copy=False)
    except ValueError as error:
        raise ValueError(
            f"the labels of {name} differ from the values': align them first ({error})"
        ) from None


def _bare(name: str, other: Any, x: Any) -> Any:
    """The values of a DataArray, laid out to broadcast with x's."""
    if not isinstance(other, xr.DataArray):
        return other
    _need_aligned(name, other, x)
    ordered = other.transpose(*(dim for dim in x.dims if dim in other.dims)).data
    return ordered[tuple(slice(None) if dim in other.dims else None for dim in x.dims)]


def _bare_keys(by: Any, x: Any, dim: Hashable) -> Any:
    if not isinstance(by, xr.DataArray):
        return by
    if by.dims != (dim,):
        raise ValueError(f"the keys must lie along {dim!r} alone, not {by.dims}")
    _need_aligned("the keys", by, x)
    return by.data


def _labelled(results: Any, x: Any, dims: list[Hashable], request: Request) -> Any:
    """Attributes such as units stay where they still hold."""
    kept = [dim for dim in x.dims if request.keepdims or request.keeps_axis or dim not in dims]
    keeps_every_label = request.keeps_axis and request.by is None
    labels = x.coords.to_dataset().drop_dims([] if keeps_every_label else dims, errors="ignore")
    if request.by is not None:
        place, name = kept.index(dims[0]), getattr(request.by, "name", None)
        kept[place] = dims[0] if name is None or name in kept or name in labels.coords else name
        labels = labels.assign_coords({kept[place]: np.arange(results.shape[place])})
    changes_unit = request.name == "var" or (request.name == "sum" and request.weights is not None)
    return xr.DataArray(results, labels.coords, kept, x.name, {} if changes_unit else x.attrs)


def _broadcast_to_both(x: Any, y: Any, dims: list[Hashable]) -> Any:
    """x, with any dimensions and labels that only y has."""
    if not set(dims) <= set(y.dims):
        raise ValueError(f"both arrays must have the dimensions {dims}: align them first")
    x = x.expand_dims({dim: n for dim, n in y.sizes.items() if dim not in x.dims})
    return x.assign_coords(y.coords.to_dataset().drop_vars(list(x.coords), errors="ignore").coords)


def without_labels(x: Any, request: Request, dims: list[Hashable]) -> Request:
    """The same request of x.data. Arrays of other kinds are paired by place, if their labels allow."""
    axes = x.get_axis_num(dims)
    axis = one_axis(axes, x.ndim) if len(axes) == 1 or request.keeps_axis else axes
    weights, where, by = (
        None if isinstance(a, xr.DataArray) else a for a in (request.weights, request.where, request.by)
    )
    after = (
        axes_after(weights.shape, x.shape, axis)
        if weights is not None and hasattr(weights, "shape") and not request.shape
        else 0
    )
    require_broadcast_aligned(x, weights, where, after)
    require_keys_aligned(x, axis, by)
    return request._replace(
        axis=axis,
        where=_bare("where", request.where, x),
        weights=_bare("the weights", request.weights, x),
        by=None if request.by is None else _bare_keys(request.by, x, dims[0]),
    )


def reduce_labelled(x: Any, request: Request) -> Any:
    if request.is_running and request.axis is None and x.ndim != 1:
        raise ValueError(f"give the dim to run along, one of {x.dims}")
    dims = _dims_of(x, request)
    if request.shape is not None and isinstance(request.weights, xr.DataArray):
        x = _broadcast_to_both(x, request.weights, dims)
        request = request._replace(shape=x.shape)
    return _labelled(evaluate(x.data, without_labels(x, request, dims)), x, dims, request)
