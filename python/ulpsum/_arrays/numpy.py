"""NumPy's arrays and CuPy's."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from .. import _core
from .._modes import DefaultModes
from .._types import CODES, NAMES
from .convert import is_from, to_numpy
from .library import Library, Operand, Shape, View, need_bool, need_integers, new_operand, new_view


class _Dtypes(dict[int, Any]):
    def __missing__(self, code: int) -> Any:
        if code == _core.BF16 and "ml_dtypes" not in sys.modules:
            raise TypeError("NumPy has no bfloat16 of its own: import ml_dtypes first")
        self[code] = sys.modules["numpy"].dtype(NAMES[code])
        return self[code]


DTYPES = _Dtypes()


def _as_keys(x: Any) -> Any:
    if x.dtype.char in "il" and x.dtype.isnative and x.flags.c_contiguous:
        return x
    need_integers(x.dtype.kind in "iu" or not x.size, x.dtype)
    return x.astype("i4" if x.dtype.itemsize < 4 or x.dtype == "i4" else "i8", order="C", copy=False)


def _update(module: Any, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
    """`write` takes a row-major array of the module's, which no input overlaps."""
    is_writable = out.flags.c_contiguous and out.dtype.isnative
    for view in inputs:
        if isinstance(view.array, module.ndarray) and module.may_share_memory(out, view.array):
            is_writable = False
    if is_writable:
        write(out)
    else:
        copy = out.astype(DTYPES[CODES[out.dtype]], order="C")
        write(copy)
        out[...] = copy


def _as_buffer(x: Any) -> Any:
    return x.view("u2") if x.itemsize == 2 else x


class NumPy(Library):
    """Also whatever converts to an array, such as a pandas column."""

    def __init__(self, kind: type) -> None:
        import numpy

        self.numpy: Any = numpy
        self.is_simple = kind is numpy.ndarray
        self.is_lazy = is_from(kind, "dask.array", "Array")
        self.has_labels = is_from(kind, "xarray", "DataArray")
        if kind is numpy.ndarray:
            quick = functools.partial(_core.quick, numpy.zeros(1, "f4"), numpy.zeros(1, "f8"))
            vars(self).update(quick=quick, quick_dot=quick)

    def view(self, x: Any) -> View:
        if type(x) is not self.numpy.ndarray:
            x = to_numpy(x)
        dtype = x.dtype
        code = CODES[dtype]
        if not dtype.isnative:
            x = x.astype(DTYPES[code])
        if code == _core.BF16:  # the buffer protocol has no letter for it
            return View(Operand(x.ctypes.data, code, x.shape, x.strides), code, x.shape, x)
        return new_view((x, code, x.shape, x, None))

    def mask_view(self, x: Any) -> View:
        x = x if self.is_simple else to_numpy(x)
        need_bool(x.dtype.kind == "b", x.dtype)
        return new_view((x, 0, x.shape, x, None))

    def key_view(self, x: Any) -> View:
        keys = _as_keys(x if self.is_simple else to_numpy(x))
        return new_view((keys, keys.itemsize, keys.shape, keys, None))

    def flattened(self, x: Any) -> Any:
        return (x if self.is_simple else to_numpy(x)).reshape(-1)

    def update(self, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
        if not isinstance(out, self.numpy.ndarray):
            super().update(out, inputs, write)
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        _update(self.numpy, out, inputs, lambda to: write(_as_buffer(to)))

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes():
            return DTYPES[code].type(value)

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = self.numpy.empty(shape, DTYPES[code])
        _core.reduce(operation, x.operand, details, axes, method, code, _as_buffer(out))
        return out if shape else out[()]


class CuPy(Library):
    def __init__(self) -> None:
        self.cupy: Any = sys.modules["cupy"]

    def view(self, x: Any) -> View:
        if not x.dtype.isnative:
            raise TypeError("ulpsum needs GPU arrays in the native byte order")
        return self._view_as(x, CODES[x.dtype])

    def mask_view(self, x: Any) -> View:
        need_bool(x.dtype.kind == "b", x.dtype)
        return self._view_as(x, 0)

    def key_view(self, x: Any) -> View:
        with x.device:
            keys = _as_keys(x)
        return self._view_as(keys, keys.itemsize)

    def allocate(self, like: View, size: int) -> tuple[int, Any]:
        with like.array.device:
            memory = self.cupy.cuda.alloc(size)
        return memory.ptr, memory

    def update(self, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
        with out.device:
            _update(self.cupy, out, inputs, lambda to: write(to.data.ptr))

    def _view_as(self, x: Any, code: int) -> View:
        gpu = x.data.device_id
        stream = self.cupy.cuda.get_current_stream(gpu).ptr
        operand = new_operand((x.data.ptr, code, x.shape, x.strides, 1, gpu, stream))
        return new_view((operand, code, x.shape, x, None))

    def contiguous(self, x: Any) -> Any:
        return x if x.flags.c_contiguous else x.copy(order="C")

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes(), like.array.device:
            return self.cupy.asarray(DTYPES[code].type(value))

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        with x.array.device:
            out = self.cupy.empty(shape, DTYPES[code])
        _core.reduce(operation, x.operand, details, axes, method, code, out.data.ptr)
        return out
