"""Complex arrays as real ones whose last axis holds the two parts, and back."""

import sys
from numbers import Complex, Real
from typing import Any

from ._arrays.convert import is_from, to_numpy
from ._request import Request

_PARTS = {"complex64": "float32", "complex128": "float64", "complex": "float64"}


def is_allowed(request: Request) -> bool:
    return request.name in ("sum", "mean") and request.shape is None


def is_complex(x: Any) -> bool:
    if isinstance(x, (list, tuple)):
        kinds = set(map(type, x))
        return any(map(is_complex, x if kinds & {list, tuple} else {type(v): v for v in x}.values()))
    return "complex" in str(getattr(x, "dtype", "")) or (isinstance(x, Complex) and not isinstance(x, Real))


def part_type(dtype: Any) -> str | None:
    if dtype is None:
        return None
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if name not in _PARTS:
        raise TypeError(f"the result of complex values is complex64 or complex128, not {name}")
    return _PARTS[name]


def split(x: Any) -> Any:
    if isinstance(x, (list, tuple)):
        return [split(item) if isinstance(item, (list, tuple)) else [item.real, item.imag] for item in x]
    if is_from(type(x), "torch", "Tensor"):
        return sys.modules["torch"].view_as_real(x.resolve_conj())
    if is_from(type(x), "jax", "Array"):
        return x.__array_namespace__().stack([x.real, x.imag], -1)
    if not hasattr(x, "dtype"):
        return [x.real, x.imag]
    x = x if is_from(type(x), "cupy", "ndarray") else to_numpy(x)
    return x[..., None].view(x.real.dtype)


def join(parts: Any) -> Any:
    if isinstance(parts, list):
        return complex(*parts) if parts and isinstance(parts[0], float) else [join(row) for row in parts]
    if is_from(type(parts), "torch", "Tensor"):
        return sys.modules["torch"].view_as_complex(parts)
    if is_from(type(parts), "jax", "Array"):
        return sys.modules["jax"].lax.complex(parts[..., 0], parts[..., 1])
    return parts.view(f"c{2 * parts.itemsize}")[..., 0][()]


def without_nan(x: Any, where: Any) -> Any:
    """A mask that also leaves out the values of which either part is NaN."""
    if not isinstance(x, (list, tuple)):
        return x == x if where is None else (x == x) & where
    if where is not None:
        raise TypeError("for a list of complex numbers, give where or skipna but not both")
    return [without_nan(item, None) for item in x]
