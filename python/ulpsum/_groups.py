"""Reductions that keep their axis: by keys, over prefixes and over windows."""

import array
import functools
import operator
from typing import Any

from . import _core
from ._arrays.convert import require_aligned
from ._arrays.library import Details, Grouping, View, new_details
from ._arrays.lookup import library_of
from ._request import PLAIN_SUM, Request, checked_groups, checked_window
from ._terms import Terms, gather, need_broadcast, need_one_place
from ._types import result_type


def _keys(by: Any, values: View) -> View:
    keys = library_of(by).key_view(by)
    need_one_place(values, [keys])
    return keys


def _count_groups(request: Request, keys: View) -> int:
    if request.groups is not None:
        return operator.index(request.groups)
    return 0 if 0 in keys.shape else max(library_of(request.by).largest_key(keys), 0) + 1


def first_bad_key(keys: Any, groups: int) -> str | None:
    if hasattr(keys, "nonzero"):
        places = ((keys < 0) | (keys > groups - 1)).nonzero()
        place = int(places[0][0]) if len(places) and len(places[0]) else None
    else:
        listed = keys if isinstance(keys, array.array) else ()
        place = next((i for i, key in enumerate(listed) if not 0 <= key < groups), None)
    return None if place is None else f"key {place} is {int(keys[place])}, and there are {groups} groups"


def _name_bad_key(error: ValueError, keys: View, groups: int) -> None:
    """The library says only that there is one."""
    if words := first_bad_key(keys.array, groups):
        raise ValueError(f"{error}: {words}") from None


def _with_grouping(terms: Terms, grouping: Grouping) -> Details:
    if terms.values.place:
        grouping = grouping._replace(allocate=functools.partial(terms.library.allocate, terms.values))
    return terms.details._replace(grouping=grouping)


def finish_groups(terms: Terms, axis: int, dtype: Any, request: Request) -> Any:
    shape = list(terms.values.shape)
    terms.library.check_places(terms.values)

    def compute(grouping: Grouping) -> Any:
        details, code = _with_grouping(terms, grouping), result_type(dtype, terms.code)
        return terms.library.compute(_core.REDUCE, terms.values, details, 1 << axis, 0, tuple(shape), code)

    if request.is_running:
        return compute(Grouping(_core.PREFIXES))
    if request.window is not None:
        window, least = checked_window(request)
        return compute(Grouping(_core.WINDOWS, window=window, may_lack=window - least))
    keys = _keys(request.by, terms.values)
    grouping = Grouping(
        _core.KEYS,
        checked_groups(_count_groups(request, keys), keys.shape, shape[axis]),
        keys.operand,
        keys.code,
    )
    shape[axis] = grouping.groups
    try:
        return compute(grouping)
    except ValueError as error:
        _name_bad_key(error, keys, grouping.groups)
        raise


def add_at_keys(out: Any, index: Any, values: Any) -> None:
    library = library_of(out)
    target = library.view(out)
    if not target.shape:
        raise ValueError("out must have at least one dimension")
    keys = _keys(index, target)
    groups = checked_groups(target.shape[0], keys.shape, keys.shape[0] if keys.shape else 0)
    shape = keys.shape + target.shape[1:]
    is_simple = library.is_simple and type(values) is type(out) is type(index)
    terms = library.view(values) if is_simple else gather(values, PLAIN_SUM, None, None).values
    need_broadcast("the values", terms.shape, shape)
    need_one_place(target, [terms])
    if not is_simple:
        require_aligned(index, values)
    allocate = functools.partial(library.allocate, target)
    grouping = Grouping(_core.KEYS, groups, keys.operand, keys.code, True, 0, 0, allocate)
    details = new_details((PLAIN_SUM.statistic, False, 0, None, 0, None, 0, shape, grouping))
    write = functools.partial(_core.reduce, _core.REDUCE, terms.operand, details, 1, 0, target.code)
    try:
        library.update(out, [terms, keys], write)
    except ValueError as error:
        _name_bad_key(error, keys, grouping.groups)
        raise
