"""Any other array that speaks DLPack, such as JAX's."""

import ctypes
from collections.abc import Callable
from typing import Any

from . import _core
from ._convert import refuse_masks_and_units
from ._library import Library, Shape, View, need_bool, need_integers
from ._modes import DefaultModes
from ._types import NAMES

_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_TYPES = {(2, 16, 1): _core.F16, (4, 16, 1): _core.BF16, (2, 32, 1): _core.F32, (2, 64, 1): _core.F64}
_BOOL, _INTEGER = (6, 8, 1), 0
_LEGACY_STREAM = 1  # CUDA's handle for it is 1 too


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor_in(capsule: Any) -> Any:
    name = _name_of(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_pointer_in(capsule, name))
    versioned = _Versioned.from_address(_pointer_in(capsule, b"dltensor_versioned"))
    if versioned.major != 1:
        raise TypeError(f"DLPack {versioned.major} is not supported")
    return versioned.tensor


def _float_code(t: Any, dtype: Any) -> int:
    if (t.code, t.bits, t.lanes) not in _TYPES:
        raise TypeError(f"ulpsum takes float16, bfloat16, float32 and float64, not {dtype}")
    return _TYPES[t.code, t.bits, t.lanes]


def _mask_code(t: Any, dtype: Any) -> int:
    need_bool((t.code, t.bits, t.lanes) == _BOOL, dtype)
    return 0


def _key_code(t: Any, dtype: Any) -> int:
    need_integers((t.code, t.lanes) == (_INTEGER, 1) and t.bits >= 32, f"{dtype} (here int32 or int64)")
    return int(t.bits) // 8


class DLPack(Library):
    """The capsule is only borrowed: it stays unconsumed, and so frees the tensor when it goes."""

    def view(self, x: Any) -> View:
        return self._view_as(x, _float_code)

    def mask_view(self, x: Any) -> View:
        return self._view_as(x, _mask_code)

    def key_view(self, x: Any) -> View:
        view = self._view_as(x, _key_code)
        if view[0][3] not in (None, (1,)) and len(view[2]) == 1 and view[2][0] > 1:
            raise ValueError("the keys must lie side by side: pass a copy")
        return view

    def flattened(self, x: Any) -> Any:
        return x if len(x.shape) == 1 else x.__array_namespace__().reshape(x, (-1,))

    def largest_key(self, keys: View) -> int:
        array = keys[3][0]
        return int(array.__array_namespace__().max(array))

    def _view_as(self, x: Any, code_of: Callable[[Any, Any], int]) -> View:
        refuse_masks_and_units(x)
        kind = x.__dlpack_device__()[0]
        if kind not in (_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED):
            raise TypeError(f"ulpsum runs on CPUs and NVIDIA GPUs, not on DLPack's device type {int(kind)}")
        on_gpu = kind in (_CUDA, _CUDA_MANAGED)
        stream = _LEGACY_STREAM if on_gpu else None
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError as error:
            if type(error) is not TypeError:
                raise
            capsule = x.__dlpack__(stream=stream)  # a producer from before version 1
        t = _tensor_in(capsule)
        code = code_of(t, getattr(x, "dtype", f"DLPack's type {t.code} of {t.bits} bits"))
        shape, strides = tuple(t.shape[: t.ndim]), tuple(t.strides[: t.ndim]) if t.strides else None
        address, gpu = (t.data or 0) + t.byte_offset, t.device_id if on_gpu else -1
        return (address, code, shape, strides, t.bits // 8, gpu, stream or 0), code, shape, (x, capsule)

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        """Such arrays may be immutable, so the results are made on the host and handed to their library."""
        values = super().compute(operation, x, details, axes, method, shape, code)
        return self._handed_over(values, shape, code, x[3][0])

    def scalar(self, value: float, code: int, like: View) -> Any:
        return self._handed_over(value, (), code, like[3][0])

    def _handed_over(self, values: Any, shape: Shape, code: int, array: Any) -> Any:
        if not hasattr(array, "__array_namespace__"):
            return values
        space = array.__array_namespace__()
        with DefaultModes():
            results = space.asarray(
                values, dtype=getattr(space, NAMES[code]), device=getattr(array, "device", None)
            )
        if results.dtype != getattr(space, NAMES[code]):
            raise TypeError(
                f"{space.__name__} would round the {NAMES[code]} result again (for JAX, set jax_enable_x64)"
            )
        return space.reshape(results, shape)
