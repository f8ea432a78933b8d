"""Numbers, and iterables of them or of equal rows, as float64."""

import functools
from collections.abc import Mapping
from numbers import Number
from typing import Any

from .. import _complex, _core
from .._modes import DefaultModes
from .convert import is_from, refuse_masks_and_units, require_aligned, to_numpy
from .library import Library, Operand, Shape, View, flat_list, need_bool
from .torch import Torch

MAX_DEPTH = 32


def _is_number(x: Any) -> bool:
    return getattr(x, "ndim", None) == 0 or not (hasattr(x, "__iter__") or hasattr(x, "__array__"))


def _is_tensor(x: Any) -> bool:
    return is_from(type(x), "torch", "Tensor") or is_from(type(x), "jax", "Array")


def _refuse_followed(number: Any) -> None:
    """float() would drop a tensor's gradient."""
    if hasattr(number, "requires_grad") and is_from(type(number), "torch", "Tensor"):
        kind: type = type(number)
        _torch_library(kind).refuse_followed(number)


_torch_library = functools.cache(Torch)


def _items(x: Any, arrays: list[Any]) -> list[Any]:
    """Iterating over a mapping or a frame would give its labels."""
    if isinstance(x, (str, bytes, Mapping)):
        advice = ": pass its values()" if isinstance(x, Mapping) else ""
        raise TypeError(f"cannot sum a {type(x).__name__}{advice}")
    if hasattr(x, "__array__") and not hasattr(x, "__cuda_array_interface__") and not _is_tensor(x):
        arrays.append(x)
        return list(to_numpy(x))
    if type(x) is not tuple:
        refuse_masks_and_units(x)
    return list(x)


def _flatten(x: Any, arrays: list[Any], depth: int = 0) -> tuple[bytes, Shape]:
    """Adds the arrays that it meets to `arrays`."""
    if depth > MAX_DEPTH:
        raise TypeError(f"lists may be nested {MAX_DEPTH} deep")
    if _is_number(x):
        return _core.pack([x], _refuse_followed), ()
    items = x if type(x) is list else _items(x, arrays)
    if not items or _is_number(items[0]):
        return _core.pack(items, _refuse_followed), (len(items),)
    rows = [_flatten(item, arrays, depth + 1) for item in items]
    for index, (_, shape) in enumerate(rows):
        if shape != rows[0][1]:
            raise ValueError(f"row {index} has shape {shape}, but row 0 has {rows[0][1]}")
    return b"".join(raw for raw, _ in rows), (len(rows), *rows[0][1])


def _as_vector(view: View) -> Any:
    return [] if 0 in view.shape else view.operand.cast("B").cast("d")


class Lists(Library):
    """A view's array is a list of the arrays that were met within."""

    is_simple = False

    def view(self, x: Any) -> View:
        arrays: list[Any] = []
        with DefaultModes():
            raw, shape = _flatten(x, arrays)
        if not raw:
            return View(Operand(0, _core.F64, shape), _core.F64, shape, arrays)
        return View(memoryview(raw).cast("d", shape), _core.F64, shape, arrays)

    def mask_view(self, x: Any) -> View:
        view = self.view(x)
        numbers = list(_as_vector(view))
        need_bool(set(numbers) <= {0, 1}, "other numbers")
        flags = memoryview(bytes(map(int, numbers))).cast("?", view.shape) if numbers else view.operand
        return View(flags, 0, view.shape, None)

    def flattened(self, x: Any) -> Any:
        return flat_list(x) if _complex.is_complex(x) else _as_vector(self.view(x))

    def check_places(self, x: View) -> None:
        require_aligned(*x.array)


def as_numpy(x: Any) -> Any:
    """Like to_numpy(), but a list of numbers becomes float64, and may not be rounded on the way."""
    import numpy

    if hasattr(x, "__array__") or not isinstance(x, (list, tuple, Number)):
        return to_numpy(x)
    view = Lists().view(x)
    return numpy.reshape(_as_vector(view), view.shape)
