"""Numbers, and iterables of them or of equal rows, as float64."""

from collections.abc import Mapping
from typing import Any

from . import _complex, _core
from ._convert import is_from, refuse_masks_and_units, require_aligned, to_numpy
from ._library import Library, Shape, View, flat_list, need_bool
from ._modes import DefaultModes

MAX_DEPTH = 32


def _is_number(x: Any) -> bool:
    return getattr(x, "ndim", None) == 0 or not (hasattr(x, "__iter__") or hasattr(x, "__array__"))


def _is_tensor(x: Any) -> bool:
    return is_from(type(x), "torch", "Tensor") or is_from(type(x), "jax", "Array")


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
        return _core.pack([x]), ()
    items = x if type(x) is list else _items(x, arrays)
    if not items or _is_number(items[0]):
        return _core.pack(items), (len(items),)
    rows = [_flatten(item, arrays, depth + 1) for item in items]
    for index, (_, shape) in enumerate(rows):
        if shape != rows[0][1]:
            raise ValueError(f"row {index} has shape {shape}, but row 0 has {rows[0][1]}")
    return b"".join(raw for raw, _ in rows), (len(rows), *rows[0][1])


class Lists(Library):
    def view(self, x: Any) -> View:
        arrays: list[Any] = []
        with DefaultModes():
            raw, shape = _flatten(x, arrays)
        if not raw:
            return (0, _core.F64, shape, None, 0, -1, 0), _core.F64, shape, arrays
        return memoryview(raw).cast("d", shape), _core.F64, shape, arrays

    def mask_view(self, x: Any) -> View:
        operand, _, shape, _ = self.view(x)
        numbers = operand.cast("B").cast("d").tolist() if 0 not in shape else []
        need_bool(set(numbers) <= {0, 1}, "other numbers")
        flags = memoryview(bytes(map(int, numbers))).cast("?", shape) if numbers else operand
        return flags, 0, shape, None

    def flattened(self, x: Any) -> Any:
        if _complex.is_complex(x):
            return flat_list(x)
        operand, _, shape, _ = self.view(x)
        return [] if 0 in shape else operand.cast("B").cast("d")

    def check_places(self, x: View) -> None:
        require_aligned(*x[3])
