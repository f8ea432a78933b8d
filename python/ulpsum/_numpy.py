"""NumPy's arrays and CuPy's."""

import functools
import sys
from typing import Any

from . import _core
from ._convert import to_numpy
from ._library import Library, Shape, View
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
        if kind is numpy.ndarray:
            quick = functools.partial(_core.quick, numpy.zeros(1, "f4"), numpy.zeros(1, "f8"))
            vars(self).update(quick_sum=quick, quick_dot=quick)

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

    def compute(
        self, operation: int, x: View, y: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = self.numpy.empty(shape, DTYPES[code])
        _core.reduce(operation, x[0], y, axes, method, code, out.view("u2") if code == _core.BF16 else out)
        return out if shape else out[()]


class CuPy(Library):
    def __init__(self) -> None:
        self.cupy: Any = sys.modules["cupy"]

    def view(self, x: Any) -> View:
        code, gpu = CODES[x.dtype], x.data.device_id
        if not x.dtype.isnative:
            raise TypeError("ulpsum needs GPU arrays in the native byte order")
        stream = self.cupy.cuda.get_current_stream(gpu).ptr
        return (x.data.ptr, code, x.shape, x.strides, 1, gpu, stream), code, x.shape, x

    def contiguous(self, x: Any) -> Any:
        return x if x.flags.c_contiguous else x.copy(order="C")

    def compute(
        self, operation: int, x: View, y: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        with x[3].device:
            out = self.cupy.empty(shape, DTYPES[code])
        _core.reduce(operation, x[0], y, axes, method, code, out.data.ptr)
        return out
