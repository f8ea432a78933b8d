"""Pairs up the arrays in two nests of dicts and lists."""

from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any

from ._arrays.convert import require_aligned, to_numpy
from ._arrays.library import Shape
from ._arrays.lists import MAX_DEPTH
from ._core import CONTENTS_DIFFER, ONLY_IN_A, ONLY_IN_B, PAIRED
from ._sides import NotFloatsError, Side, sides_of

Entry = tuple[str, int, list[Side]]


def _is_array(x: Any) -> bool:
    return (
        hasattr(x, "__array__")
        or hasattr(x, "__dlpack__")
        or (hasattr(x, "itemsize") and hasattr(x, "tolist"))
    )


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TypeError(f"dicts and lists may be nested {MAX_DEPTH} deep")


def _plain_shape(x: Any, depth: int = 0) -> Shape | None:
    """The shape of a number, or of equal lists of numbers. None for anything else."""
    _check_depth(depth)
    if not isinstance(x, (list, tuple)):
        return () if isinstance(x, Number) or getattr(x, "ndim", None) == 0 else None
    if set(map(type, x)) <= {float, int}:
        return (len(x),)
    first = _plain_shape(x[0], depth + 1)
    if first is None or any(_plain_shape(item, depth + 1) != first for item in x[1:]):
        return None
    return (len(x), *first)


def is_tree(x: Any) -> bool:
    return isinstance(x, Mapping) or (isinstance(x, (list, tuple)) and _plain_shape(x) is None)


def _branches(x: Any) -> Mapping[Any, Any]:
    return x if isinstance(x, Mapping) else dict(enumerate(x))


def _are_equal(a: Any, b: Any) -> bool:
    if _is_array(a) != _is_array(b):
        return False
    if not _is_array(a):
        return bool(a == b)
    a, b = (to_numpy(x.cpu() if hasattr(x, "cpu") else x) for x in (a, b))
    return bool(a.shape == b.shape and (a == b).all())


def _leaf(name: str, leaves: list[Any], owners: list[Any]) -> Entry:
    """What is not numbers, such as a name or a setting, must be equal."""
    a, b = leaves[:2]
    if all(_is_array(x) or isinstance(x, (Number, list, tuple)) for x in (a, b)):
        try:
            require_aligned(*leaves)
            return name, PAIRED, sides_of(leaves, owners)
        except NotFloatsError:
            pass
        except (TypeError, ValueError) as error:
            error.add_note(f"while comparing {name}")
            raise
    return name, PAIRED if _are_equal(a, b) else CONTENTS_DIFFER, []


def entries(trees: list[Any], path: tuple[str, ...] = ()) -> Iterator[Entry]:
    """Goes through a, b and any reference in a's order. An entry's arrays last until the next one."""
    _check_depth(len(path))
    name = ".".join(path)
    if not any(map(is_tree, trees[:2])) or not all(isinstance(x, (Mapping, list, tuple)) for x in trees[:2]):
        owners: list[Any] = []
        yield _leaf(name, trees, owners)
        return
    if not all(isinstance(x, (Mapping, list, tuple)) for x in trees[2:]):
        raise ValueError(f"the reference must be nested as a and b are, and {name or 'it'} is not")
    a, b, *reference = map(_branches, trees)
    for key in a:
        inner = (*path, str(key))
        if key not in b:
            yield ".".join(inner), ONLY_IN_A, []
        elif reference and key not in reference[0]:
            raise ValueError(f"the reference has no {'.'.join(inner)}")
        else:
            yield from entries([x[key] for x in (a, b, *reference)], inner)
    for key in b:
        if key not in a:
            yield ".".join((*path, str(key))), ONLY_IN_B, []
