"""Gathers the values, weights and mask of a reduction, and checks that they go together."""

import operator
import sys
from typing import Any, NamedTuple

from ._arrays.convert import is_from, require_broadcast_aligned, to_numpy
from ._arrays.library import Details, Library, Shape, View
from ._arrays.lookup import library_of
from ._types import common_type


class Terms(NamedTuple):
    library: Library
    values: View
    code: int  # the type that holds the values and the weights
    details: Details
    owners: list[View]


def unmasked(x: Any, where: Any) -> tuple[Any, Any]:
    """Moves the mask of a NumPy masked array into `where`."""
    if hasattr(type(x), "__dask_graph__") and x.__dask_graph__() is not None:
        x = x.compute()
    if not is_from(type(x), "numpy.ma", "MaskedArray"):
        return x, where
    shown = ~sys.modules["numpy.ma"].getmaskarray(x)
    if where is not None:
        given = library_of(where).mask_view(where)
        need_broadcast("where", given.shape, x.shape)
        shown = shown & to_numpy(given.operand)
    return x.data, shown


def _broadcasts(shape: Shape, to: Shape) -> bool:
    """torch.export keeps each comparison of lengths as a condition, so none is made that is not needed."""
    if len(shape) > len(to):
        return False
    return all(a == b or a == 1 for a, b in zip(shape, to[len(to) - len(shape) :], strict=True))


def need_broadcast(name: str, shape: Shape, to: Shape) -> None:
    if not (len(shape) == len(to) and shape == to) and not _broadcasts(shape, to):
        raise ValueError(f"the shape {tuple(shape)} of {name} does not broadcast to {tuple(to)}")


def need_one_place(values: View, others: list[View]) -> None:
    for view in others:
        if view.place != values.place:
            raise ValueError("the arrays must be on one device and, on a GPU, on one stream")


def _float_weights(weights: Any) -> Any:
    """Counts and flags make fair weights, so they are converted."""
    if hasattr(getattr(weights, "dtype", None), "is_integer"):  # of Polars
        weights = to_numpy(weights)
    if is_from(type(weights), "torch", "Tensor"):
        is_whole = not weights.is_floating_point() and not weights.is_complex()
    else:
        is_whole = getattr(getattr(weights, "dtype", None), "kind", "f") in "biu"
    if not is_whole:
        return weights
    if is_from(type(weights), "jax", "Array"):
        floats, exact = weights.astype("float32"), 2**24
    else:
        floats, exact = weights.double() if hasattr(weights, "double") else weights.astype("float64"), 2**53
    if (abs(floats) >= exact).any():
        raise ValueError(f"integer weights must be under {exact}, or they would be rounded")
    return floats


def axes_after(weights: Shape, values: Shape, axis: Any) -> int:
    """As in np.average, a vector of weights may lie along the one axis that is reduced."""
    if len(weights) != 1 or not hasattr(axis, "__index__") or not -len(values) <= axis < len(values):
        return 0
    after = len(values) - 1 - operator.index(axis) % len(values)
    if not after or weights[0] == 1 or weights[0] != values[-1 - after]:
        return 0
    if type(weights[0]) is int and weights[0] == values[-1]:  # under torch.export it may be any length
        raise ValueError(
            f"{weights[0]} weights could lie along axis {axis} or the last of {tuple(values)}: give them "
            "as many dimensions as the values"
        )
    return after


def gather(x: Any, details: Details, where: Any, weights: Any, axis: Any = None, parts: int = 0) -> Terms:
    """`parts` is 1 if the last axis of x holds complex parts, which the mask and the weights lack."""
    if where is True:
        where = None
    given = x, weights, where
    are_simple = all([library_of(array).is_simple for array in given if array is not None])
    if not are_simple:
        x, where = unmasked(x, where)
        weights, where = unmasked(weights, where)
    library = library_of(x)
    values = library.view(x)
    shape, code, owners = details.shape or values.shape[: len(values.shape) - parts], values.code, []
    weights_operand, mask_operand, after = None, None, 0
    if weights is not None:
        floats = _float_weights(weights)
        owners.append(view := library_of(floats).view(floats))
        after = axes_after(view.shape, shape, axis)
        need_broadcast("the weights", view.shape + (1,) * after, shape)
        weights_operand, code = view.operand, common_type(code, view.code)
    if where is not None:
        owners.append(view := library_of(where).mask_view(where))
        need_broadcast("where", view.shape, shape)
        mask_operand = view.operand
    need_one_place(values, owners)
    if owners and not are_simple:
        require_broadcast_aligned(*given, after)
    statistic, skipna, ddof = details.statistic, details.skipna, details.ddof
    operands = (weights_operand, after + parts, mask_operand, parts)
    return Terms(
        library,
        values,
        code,
        Details(statistic, skipna, ddof, *operands, details.shape, details.grouping),
        owners,
    )
