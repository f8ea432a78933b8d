"""NumPy's arrays and CuPy's."""

import functools
import sys
from typing import Any

from . import _core
from ._convert import to_numpy
from ._library import Library, Shape, View, need_bool
from ._modes import DefaultModes
from ._types import CODES, NAMES


class _Dtypes(dict[int, Any]):
    def __missing__(self, code: int) -> Any:
        if code == _core.BF16 and "ml_dtypes" not in sys.modules:
            raise TypeError("NumPy has no bfloat16 of its own: import ml_dtypes first")
        self[code] = sys.modules["numpy"].dtype(NAMES[code])
        return self[code]


DTYPES = _Dtypes()


class NumPy(Library):
    """Also whatever converts to an array, such as a pandas column."""

    def __init__(self, kind: type) -> None:
        import numpy

        self.numpy: Any = numpy
        self.takes_as_it_is = kind is numpy.ndarray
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
            return (x.ctypes.data, code, x.shape, x.strides, 1, -1, 0), code, x.shape, x
        return x, code, x.shape, x

    def mask_view(self, x: Any) -> View:
        x = to_numpy(x)
        need_bool(x.dtype.kind == "b", x.dtype)
        return x, 0, x.shape, x

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes():
            return DTYPES[code].type(value)

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = self.numpy.empty(shape, DTYPES[code])
        _core.reduce(
            operation, x[0], details, axes, method, code, out.view("u2") if code == _core.BF16 else out
        )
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

    def _view_as(self, x: Any, code: int) -> View:
        gpu = x.data.device_id
        stream = self.cupy.cuda.get_current_stream(gpu).ptr
        return (x.data.ptr, code, x.shape, x.strides, 1, gpu, stream), code, x.shape, x

    def contiguous(self, x: Any) -> Any:
        return x if x.flags.c_contiguous else x.copy(order="C")

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes(), like[3].device:
            return self.cupy.asarray(DTYPES[code].type(value))

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        with x[3].device:
            out = self.cupy.empty(shape, DTYPES[code])
        _core.reduce(operation, x[0], details, axes, method, code, out.data.ptr)
        return out
