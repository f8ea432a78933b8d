"""Reductions that keep their axis: by keys, over prefixes and over windows."""

import array
import contextlib
import functools
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _core
from ._convert import require_aligned
from ._library import Details, Grouping, View
from ._lookup import library_of
from ._terms import Terms, gather, need_broadcast, need_one_place
from ._types import result_type

MOST_GROUPS = 2**31 - 1


class Wanted(NamedTuple):
    """The caller's arguments. With none of them, it stands for prefixes."""

    by: Any = None
    groups: Any = None
    window: Any = None
    min_count: Any = None


PREFIXES = Wanted()


def _keys(by: Any, values: View) -> View:
    keys = library_of(by).key_view(by)
    if len(keys[2]) != 1:
        raise ValueError(f"the keys must be a vector, not of shape {tuple(keys[2])}")
    need_one_place(values, [keys])
    return keys


def _by_keys(wanted: Wanted, keys: View, length: int) -> Grouping:
    if keys[2][0] != length:
        raise ValueError(f"there are {keys[2][0]} keys for the {length} places along the axis")
    if wanted.groups is not None:
        groups = operator.index(wanted.groups)
    else:
        groups = max(library_of(wanted.by).largest_key(keys), 0) + 1 if length else 0
    if not 0 <= groups <= MOST_GROUPS:
        raise ValueError(f"the number of groups must be from 0 to {MOST_GROUPS}, not {groups}")
    if length and not groups:
        raise ValueError("a key is out of range, as there are no groups")
    return Grouping(_core.KEYS, groups, keys[0], keys[1])


@contextlib.contextmanager
def _naming_bad_key(keys: View, groups: int) -> Iterator[None]:
    """The library says only that there is one."""
    try:
        yield
    except ValueError as error:
        owner = keys[3][0] if isinstance(keys[3], tuple) else keys[3]
        if hasattr(owner, "nonzero"):
            places = ((owner < 0) | (owner > groups - 1)).nonzero()
            place = int(places[0][0]) if len(places) and len(places[0]) else None
        else:
            listed = owner if isinstance(owner, array.array) else ()
            place = next((i for i, key in enumerate(listed) if not 0 <= key < groups), None)
        if place is None:
            raise
        raise ValueError(
            f"{error}: key {place} is {int(owner[place])}, and there are {groups} groups"
        ) from None


def _over_windows(wanted: Wanted) -> Grouping:
    window = operator.index(wanted.window)
    least = window if wanted.min_count is None else operator.index(wanted.min_count)
    if window < 1:
        raise ValueError(f"the window must be 1 or more, not {window}")
    if not 0 <= least <= window:
        raise ValueError(f"min_count must be from 0 to the window's length, {window}, not {least}")
    return Grouping(_core.WINDOWS, window=window, may_lack=window - least)


def _check(wanted: Wanted) -> None:
    if wanted.by is not None and wanted.window is not None:
        raise ValueError("give by or window, but not both")
    if wanted.groups is not None and wanted.by is None:
        raise ValueError("groups needs by")
    if wanted.min_count is not None and wanted.window is None:
        raise ValueError("min_count needs window")


def one_axis(axis: Any, dims: int) -> int:
    if isinstance(axis, (tuple, list)) and len(axis) != 1:
        raise ValueError(f"groups, windows and running sums take one axis, not {axis}")
    index = 0 if axis is None else operator.index(axis[0] if isinstance(axis, (tuple, list)) else axis)
    if not -dims <= index < dims:
        raise ValueError(f"axis {index} is out of range for an array of {dims} dimensions")
    return index % dims


def _with_grouping(terms: Terms, grouping: Grouping) -> Details:
    allocate = functools.partial(terms.library.allocate, terms.values)
    return terms.details._replace(grouping=grouping._replace(allocate=allocate))


def finish_groups(terms: Terms, axis: Any, dtype: Any, wanted: Wanted) -> Any:
    _check(wanted)
    shape = list(terms.values[2])
    axis = one_axis(axis, len(shape))
    terms.library.check_places(terms.values)

    def compute(grouping: Grouping) -> Any:
        details, code = _with_grouping(terms, grouping), result_type(dtype, terms.code)
        return terms.library.compute(_core.REDUCE, terms.values, details, 1 << axis, 0, tuple(shape), code)

    if wanted.by is None:
        return compute(Grouping(_core.PREFIXES) if wanted.window is None else _over_windows(wanted))
    keys = _keys(wanted.by, terms.values)
    grouping = _by_keys(wanted, keys, shape[axis])
    shape[axis] = grouping.groups
    with _naming_bad_key(keys, grouping.groups):
        return compute(grouping)


def index_add(out: Any, index: Any, values: Any) -> Any:
    """Adds values[i] to out[index[i]], in place, and returns out.

    Each entry becomes the true sum of its old value and all that is added to it, rounded once. `values` is
    broadcast, and may be of another type. An index out of range raises ValueError, and changes nothing.
    """
    library = library_of(out)
    target = library.view(out)
    if not target[2]:
        raise ValueError("out must have at least one dimension")
    keys = _keys(index, target)
    shape = (keys[2][0], *target[2][1:])
    terms = gather(values, Details(_core.STATISTICS["sum"], shape=shape), None, None)
    need_broadcast("the values", terms.values[2], shape)
    need_one_place(target, [terms.values])
    require_aligned(index, values)
    grouping = _by_keys(Wanted(index, target[2][0]), keys, shape[0])._replace(adds_to_results=True)
    details = _with_grouping(terms._replace(library=library, values=target), grouping)
    write = functools.partial(_core.reduce, _core.REDUCE, terms.values[0], details, 1, 0, target[1])
    with _naming_bad_key(keys, grouping.groups):
        library.update(out, [terms.values, keys], write)
    return out
