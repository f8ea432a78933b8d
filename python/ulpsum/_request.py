"""What a caller asks for, whatever the kind of array, and the checks that need only its shape."""

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypedDict

from ._arrays.library import Details, Shape
from ._core import STATISTICS

MOST_DDOF = MOST_GROUPS = 2**31 - 1
Axis = SupportsIndex | Sequence[SupportsIndex] | None


class Options(TypedDict, total=False):
    keepdims: bool
    where: Any
    skipna: bool
    by: Any
    groups: int | None
    window: int | None
    min_count: int | None
    dim: Any
    keepdim: bool


class MeanOptions(Options, total=False):
    weights: Any


class SpreadOptions(Options, total=False):
    ddof: int
    correction: int


class Request(NamedTuple):
    name: str  # of the statistic
    axis: Any = None
    dtype: Any = None
    keepdims: bool = False
    where: Any = None
    skipna: bool = False
    weights: Any = None
    ddof: int = 0
    by: Any = None
    groups: Any = None
    window: Any = None
    min_count: Any = None
    is_running: bool = False
    shape: Shape | None = None  # that the values and the weights are both broadcast to

    @property
    def keeps_axis(self) -> bool:
        return self.is_running or self.by is not None or self.window is not None


_ALIASES = {"dim": "axis", "keepdim": "keepdims", "correction": "ddof"}  # PyTorch's names
_KINDS = {"sum": MeanOptions, "mean": MeanOptions, "var": SpreadOptions, "std": SpreadOptions}
_KNOWN = {name: frozenset(_KINDS.get(name, Options).__annotations__) for name in STATISTICS}


def either(axis: Any, dim: Any) -> Any:
    if axis is not None and dim is not None:
        raise TypeError("give axis or dim, but not both")
    return axis if dim is None else dim


def _check_grouping(request: Request) -> None:
    if request.by is not None and request.window is not None:
        raise ValueError("give by or window, but not both")
    if request.groups is not None and request.by is None:
        raise ValueError("groups needs by")
    if request.min_count is not None and request.window is None:
        raise ValueError("min_count needs window")


def make_request(name: str, axis: Any, dtype: Any, options: Mapping[str, Any]) -> Request:
    if not options:
        return Request(name, axis, dtype)
    fields = {} if axis is None else {"axis": axis}
    for option, value in options.items():
        if option not in _KNOWN[name]:
            raise TypeError(f"{name}() got an unexpected keyword argument {option!r}")
        field = _ALIASES.get(option, option)
        if field in fields and value is not None:
            raise TypeError(f"give {field} or PyTorch's name for it, but not both")
        if value is not None and (field != "where" or value is not True):
            fields[field] = value
    request = Request(name, dtype=dtype, **fields)
    _check_grouping(request)
    return request


def checked_ddof(ddof: Any) -> int:
    if not 0 <= ddof <= MOST_DDOF or ddof != int(ddof):
        raise ValueError(f"ddof must be a whole number from 0 to {MOST_DDOF}, not {ddof}")
    return int(ddof)


@functools.lru_cache(256)
def details_of(name: str, skipna: bool = False, ddof: int = 0) -> Details:
    return Details(STATISTICS[name], bool(skipna), checked_ddof(ddof))


PLAIN_SUM = details_of("sum")


def listed_axes(axis: Axis, dims: int) -> list[int]:
    """In order, and counted from the start."""
    if axis is None:
        return list(range(dims))
    axes: list[int] = []
    for given in axis if isinstance(axis, Sequence) else [axis]:
        index = operator.index(given)
        if not -dims <= index < dims:
            raise ValueError(f"axis {index} is out of range for an array of {dims} dimensions")
        if index % dims in axes:
            raise ValueError(f"axis {index} is given twice")
        axes.append(index % dims)
    return sorted(axes)


def one_axis(axis: Axis, dims: int) -> int:
    if type(axis) is int and 0 <= axis < dims:
        return axis
    axes = listed_axes(0 if axis is None else axis, dims)
    if len(axes) != 1:
        raise ValueError(f"groups, windows and running sums take one axis, not {axis}")
    return axes[0]


def axes_of(request: Request, dims: int) -> list[int]:
    return [one_axis(request.axis, dims)] if request.keeps_axis else listed_axes(request.axis, dims)


def need_known(shape: Shape) -> None:
    if any(isinstance(length, float) for length in shape):  # NaN, from Dask
        raise ValueError(
            "this needs the array's lengths, which are not yet known: call compute_chunk_sizes()"
        )


def checked_groups(groups: Any, keys: Shape, length: int) -> Any:
    """For keys of that shape, along an axis of that length."""
    if len(keys) != 1:
        raise ValueError(f"the keys must be a vector, not of shape {tuple(keys)}")
    if keys[0] != length:
        raise ValueError(f"there are {keys[0]} keys for the {length} places along the axis")
    if not 0 <= groups <= MOST_GROUPS:
        raise ValueError(f"the number of groups must be from 0 to {MOST_GROUPS}, not {groups}")
    if length and not groups:
        raise ValueError("a key is out of range, as there are no groups")
    return groups


def checked_window(request: Request) -> tuple[int, int]:
    """Its length, and how many of its values must count."""
    window = operator.index(request.window)
    least = window if request.min_count is None else operator.index(request.min_count)
    if window < 1:
        raise ValueError(f"the window must be 1 or more, not {window}")
    if not 0 <= least <= window:
        raise ValueError(f"min_count must be from 0 to the window's length, {window}, not {least}")
    return window, least
