"""Any other array that speaks DLPack, such as JAX's, or the CUDA Array Interface, such as Numba's."""

import math
from typing import Any, NamedTuple

from .. import _core
from .._modes import DefaultModes
from .._types import CODES, NAMES
from .convert import refuse_masks_and_units
from .library import ON_CPU, Library, Operand, Shape, View, need_bool, need_integers

_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_LEGACY_STREAM = 1  # CUDA's handle for it is 1 too
_KINDS = {"f": "float", "i": "int", "u": "uint", "b": "bool", "c": "complex"}


class _Exported(NamedTuple):
    operand: Operand  # whose type is not yet filled in
    kind: str
    bits: int
    lease: Any = None

    def view(self, code: int, array: Any) -> View:
        return View(self.operand._replace(code=code), code, self.operand.shape, array, self.lease)


class _Protocol(Library):
    def export(self, x: Any) -> _Exported:
        """On a GPU, the values are then ready for the legacy default stream."""
        raise NotImplementedError

    def view(self, x: Any) -> View:
        found = self.export(x)
        is_known = found.kind != "other"
        return found.view(CODES[f"{found.kind}{found.bits}" if is_known else getattr(x, "dtype", "this")], x)

    def mask_view(self, x: Any) -> View:
        found = self.export(x)
        need_bool((found.kind, found.bits) == ("bool", 8), f"{found.kind}{found.bits}")
        return found.view(0, x)

    def key_view(self, x: Any) -> View:
        found = self.export(x)
        need_integers(
            found.kind == "int" and found.bits >= 32, f"{found.kind}{found.bits} (here int32 or int64)"
        )
        keys, size = found.operand, found.bits // 8
        if keys.strides and keys.shape[0] > 1 and keys.strides[-1] * keys.stride_bytes != size:
            raise ValueError("the keys must lie side by side: pass a copy")
        return found.view(size, x)

    def flattened(self, x: Any) -> Any:
        if len(self.export(x).operand.shape) == 1:
            return x
        return _namespace(x, "give an axis").reshape(x, (-1,))

    def largest_key(self, keys: View) -> int:
        return int(_namespace(keys.array, "give groups").max(keys.array))

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        """Such arrays may be immutable, so the results are made on the host and handed to their library."""
        values = super().compute(operation, x, details, axes, method, shape, code)
        return self._handed_over(values, shape, code, x.array)

    def scalar(self, value: float, code: int, like: View) -> Any:
        return self._handed_over(value, (), code, like.array)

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


def _namespace(x: Any, advice: str) -> Any:
    if not hasattr(x, "__array_namespace__"):
        raise TypeError(f"for a {type(x).__name__}, {advice}")
    return x.__array_namespace__()


class DLPack(_Protocol):
    def export(self, x: Any) -> _Exported:
        refuse_masks_and_units(x)
        device, number = x.__dlpack_device__()
        if device not in (_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED):
            raise TypeError(f"ulpsum runs on CPUs and NVIDIA GPUs, not on DLPack's device type {int(device)}")
        on_gpu = device in (_CUDA, _CUDA_MANAGED)
        stream = _LEGACY_STREAM if on_gpu else None
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError as error:
            if type(error) is not TypeError:
                raise
            capsule = x.__dlpack__(stream=stream)  # a producer from before version 1
        address, kind, bits, shape, strides = _core.read_dlpack(capsule)
        operand = Operand(address, 0, shape, strides, bits // 8, number if on_gpu else ON_CPU, stream or 0)
        return _Exported(operand, kind, bits, capsule)


class CudaInterface(_Protocol):
    """The interface names no device, so CUDA is asked whose the address is."""

    def export(self, x: Any) -> _Exported:
        refuse_masks_and_units(x)
        fields = x.__cuda_array_interface__
        if fields.get("mask") is not None:
            raise TypeError(f"ulpsum would ignore the mask of this {type(x).__name__}: pass it as where=")
        order, letter, size = fields["typestr"][0], fields["typestr"][1], fields["typestr"][2:]
        if order == ">" or letter not in _KINDS:
            raise TypeError(f"ulpsum takes numbers in the native byte order, not {fields['typestr']!r}")
        strides = fields.get("strides")
        operand = Operand(fields["data"][0], 0, tuple(fields["shape"]), strides and tuple(strides))
        if math.prod(operand.shape):  # an empty array has no address
            gpu = _core.locate(operand.address, fields.get("stream") or 0)
            operand = operand._replace(gpu=gpu, stream=_LEGACY_STREAM)
        return _Exported(operand, _KINDS[letter], 8 * int(size))
