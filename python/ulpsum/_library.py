"""What ulpsum needs from each kind of array. The base class serves buffers, with floats and lists."""

import math
from typing import Any, NamedTuple

from . import _core
from ._types import BYTES

Shape = tuple[int, ...]
# The operand for _core, its type, its shape, and whatever owns its memory.
View = tuple[Any, int, Shape, Any]

ALL_AXES = -1
_FORMATS = {"e": _core.F16, "f": _core.F32, "d": _core.F64}


class Details(NamedTuple):
    """What _core.reduce needs to know beyond the values and the axes."""

    statistic: int
    skipna: bool = False
    ddof: int = 0
    weights: Any = None  # an operand,
    weight_axes: int = 0  # and how many axes of length 1 to put after its own
    mask: Any = None
    mask_axes: int = 0
    shape: Shape | None = None  # to broadcast the values to


def need_bool(is_bool: bool, dtype: Any) -> None:
    if not is_bool:
        raise TypeError(f"where takes booleans, not {dtype}: compare first, as in where=mask != 0")


def nest(values: list[Any], shape: Shape) -> Any:
    if len(shape) < 2:
        return values if shape else values[0]
    step = math.prod(shape[1:])
    return [nest(values[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


class Library:
    takes_as_it_is = True  # False if an array may need to be computed or unmasked first

    def view(self, x: Any) -> View:
        memory = memoryview(x)
        code = _FORMATS.get(memory.format.lstrip("@=<"))
        if code is None:
            raise TypeError(f"the buffer's format is {memory.format!r}, not a native float: 'e', 'f' or 'd'")
        return memory, code, memory.shape or (), x

    def mask_view(self, x: Any) -> View:
        """The same for booleans, whose type is 0."""
        memory = memoryview(x)
        need_bool(memory.format.lstrip("@=<") == "?", f"the format {memory.format!r}")
        return memory, 0, memory.shape or (), x

    def quick(self, x: Any, details: Details | None) -> Any:
        """One result from all of x, without the general path's microsecond or two. None to take that path."""
        return None

    def quick_dot(self, x: Any, y: Any) -> Any:
        """The same, for two arrays of one kind."""
        return None

    def contiguous(self, x: Any) -> Any:
        """x, made row-major if it is on a GPU. On the CPU, _core sees to that."""
        return x

    def check_places(self, x: View) -> None:
        """Raises unless the values may be paired by place, as a sum along an axis does."""

    def scalar(self, value: float, code: int, like: View) -> Any:
        """A value that the type holds, as this library would return it."""
        return value

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        """Runs _core.reduce, and returns results of that shape and type as this library would."""
        if not shape:
            return _core.reduce(operation, x[0], details, axes, method, code, None)
        raw = bytearray(math.prod(shape) * BYTES[code])
        _core.reduce(operation, x[0], details, axes, method, code, raw)
        return nest(_core.unpack(raw, code), shape)
