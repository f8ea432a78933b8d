"""What ulpsum needs from each kind of array. The base class serves buffers, with floats and lists."""

import array
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import _core
from .._types import BYTES

Shape = tuple[int, ...]

ALL_AXES = -1
ON_CPU = -1
_FORMATS = {"e": _core.F16, "f": _core.F32, "d": _core.F64}


class Operand(NamedTuple):
    """An array for _core that has no buffer."""

    address: int
    code: int
    shape: Shape
    strides: Shape | None = None  # None for row-major
    stride_bytes: int = 1  # what a stride of 1 stands for
    gpu: int = ON_CPU
    stream: int = 0


class View(NamedTuple):
    operand: Any  # an Operand or a buffer
    code: int  # the type of floats; 0 for a mask; the size of keys
    shape: Shape
    array: Any  # as its library has it
    lease: Any = None  # whatever else keeps its memory alive

    @property
    def place(self) -> tuple[int, int] | None:
        """Its GPU and its stream, or None on the CPU."""
        is_on_gpu = type(self.operand) is Operand and self.operand.gpu != ON_CPU
        return (self.operand.gpu, self.operand.stream) if is_on_gpu else None


class NeedsOperatorError(ValueError):
    """PyTorch follows what happens to this tensor, and would miss a result written behind its back."""


class Grouping(NamedTuple):
    """As ulpsum_grouping in C."""

    kind: int
    groups: int = 0
    keys: Any = None  # an operand
    key_bytes: int = 0
    adds_to_results: bool = False
    window: int = 0
    may_lack: int = 0
    allocate: Any = None  # on a GPU: takes a size, and returns an address and its owner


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
    grouping: Grouping | None = None


# These take all the fields as one tuple, and half the time of the classes themselves.
new_operand: Callable[[tuple[Any, ...]], Operand] = functools.partial(tuple.__new__, Operand)
new_view: Callable[[tuple[Any, ...]], View] = functools.partial(tuple.__new__, View)
new_details: Callable[[tuple[Any, ...]], Details] = functools.partial(tuple.__new__, Details)


def need_bool(is_bool: bool, dtype: Any) -> None:
    if not is_bool:
        raise TypeError(f"where takes booleans, not {dtype}: compare first, as in where=mask != 0")


def need_integers(are_integers: bool, dtype: Any) -> None:
    if not are_integers:
        raise TypeError(f"keys must be integers, not {dtype}: number other labels first, as np.unique does")


def flat_list(x: Any) -> list[Any]:
    return [item for row in x for item in flat_list(row)] if isinstance(x, list) else [x]


def nest(values: list[Any], shape: Shape) -> Any:
    if len(shape) < 2:
        return values if shape else values[0]
    step = math.prod(shape[1:])
    return [nest(values[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


class Library:
    is_simple = True  # False if an array may need to be converted, computed or unmasked first
    is_lazy = has_labels = False  # true for a Dask array, and for a DataArray

    def view(self, x: Any) -> View:
        memory = memoryview(x)
        code = _FORMATS.get(memory.format.lstrip("@=<"))
        if code is None:
            raise TypeError(f"the buffer's format is {memory.format!r}, not a native float: 'e', 'f' or 'd'")
        return View(memory, code, memory.shape or (), x)

    def mask_view(self, x: Any) -> View:
        """The same for booleans."""
        memory = memoryview(x)
        need_bool(memory.format.lstrip("@=<") == "?", f"the format {memory.format!r}")
        return View(memory, 0, memory.shape or (), x)

    def key_view(self, x: Any) -> View:
        """The same for int32 or int64 that lie side by side."""
        try:
            keys = array.array("q", x.tolist() if hasattr(x, "tolist") else x)
        except TypeError as error:
            raise TypeError(f"keys must be a flat list of integers: {error}") from None
        return View(keys, keys.itemsize, (len(keys),), keys)

    def largest_key(self, keys: View) -> int:
        return int(keys.array.max() if hasattr(keys.array, "max") else max(keys.array))

    def allocate(self, like: View, size: int) -> tuple[int, Any]:
        """Memory on that array's GPU, which its stream may use until the owner is dropped."""
        raise NotImplementedError

    def update(self, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
        """Calls `write` with a destination for _core.reduce that holds out's values. Out gets the results."""
        raise TypeError(f"out must be an array of NumPy, PyTorch or CuPy, not a {type(out).__name__}")

    def quick(self, x: Any, details: Details | None) -> Any:
        """One result from all of x, without the general path's microsecond or two. None to take that path."""
        return None

    def quick_dot(self, x: Any, y: Any) -> Any:
        """The same, for two arrays of one kind."""
        return None

    def flattened(self, x: Any) -> Any:
        """x's values, row by row, as a vector."""
        if hasattr(x, "reshape"):
            return x.reshape(-1)
        return x if memoryview(x).ndim == 1 else flat_list(memoryview(x).tolist())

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
            return _core.reduce(operation, x.operand, details, axes, method, code, None)
        raw = bytearray(math.prod(shape) * BYTES[code])
        _core.reduce(operation, x.operand, details, axes, method, code, raw)
        return nest(_core.unpack(raw, code), shape)
