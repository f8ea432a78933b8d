"""Finds the library for a type of array. None is imported unless the caller has one of its arrays."""

import sys
from typing import Any

from ._convert import is_from
from ._library import Library
from ._lists import Lists
from ._numpy import CuPy, NumPy
from ._torch import Torch


def _has_buffer(x: Any) -> bool:
    try:
        memoryview(x).release()
    except TypeError:
        return False
    return True


def _choose(x: Any) -> Library:
    kind: Any = type(x)
    if is_from(kind, "torch", "Tensor"):
        if kind.__torch_dispatch__ is not sys.modules["torch"].Tensor.__torch_dispatch__:
            raise TypeError(
                f"a {kind.__name__} does not keep its values as a plain tensor does: pass a plain one, "
                "outside any tracing"
            )
        return Torch()
    if is_from(kind, "cupy", "ndarray"):
        return CuPy()
    if hasattr(kind, "__dlpack__") and not is_from(kind, "numpy", "ndarray"):
        from ._dlpack import DLPack  # ctypes is slow to import

        return DLPack()
    if hasattr(kind, "__array__"):
        return NumPy(kind)
    return Library() if _has_buffer(x) else Lists()


LIBRARIES: dict[type, Library] = {}


def library_of(x: Any) -> Library:
    if type(x) not in LIBRARIES:
        LIBRARIES[type(x)] = _choose(x)
    return LIBRARIES[type(x)]
