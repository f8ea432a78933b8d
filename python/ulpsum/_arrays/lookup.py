"""Finds the library for a type of array. None is imported unless the caller has one of its arrays."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

from .convert import is_from
from .library import Library
from .lists import Lists
from .numpy import CuPy, NumPy
from .protocols import CudaInterface, DLPack
from .torch import Torch


def _has_buffer(x: Any) -> bool:
    try:
        memoryview(x).release()
    except TypeError:
        return False
    return True


def _choose(x: Any) -> Library:
    kind: Any = type(x)
    if is_from(kind, "torch", "Tensor"):
        return Torch(kind)
    if is_from(kind, "cupy", "ndarray"):
        return CuPy()
    if hasattr(kind, "__dlpack__") and not is_from(kind, "numpy", "ndarray"):
        return DLPack()
    if hasattr(x, "__cuda_array_interface__"):
        return CudaInterface()
    if hasattr(kind, "__array__"):
        return NumPy(kind)
    return Library() if _has_buffer(x) else Lists()


LIBRARIES: dict[type, Library] = {}


def library_of(x: Any) -> Library:
    kind = type(x)
    if kind in LIBRARIES:
        return LIBRARIES[kind]
    library = _choose(x)
    # An object may have the CUDA interface where another of its class has none.
    if isinstance(x, (Iterable, Number)) or not isinstance(library, (CudaInterface, Lists)):
        LIBRARIES[kind] = library
    return library
