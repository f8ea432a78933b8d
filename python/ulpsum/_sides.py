"""Makes floats of whatever diff is given: complex numbers, integers and tensors with gradients too."""

from typing import Any, NamedTuple

from ._arrays.convert import is_from, to_numpy
from ._arrays.lookup import library_of
from ._complex import is_complex, split
from ._types import NAMES

EXACT_INTEGERS = 2**53


class Side(NamedTuple):
    operand: Any
    is_complex: bool  # its last axis holds the two parts
    text: str  # of a Python float


class NotFloatsError(TypeError):
    """The values are not numbers that float64 holds."""


def _need_exact(least: Any, most: Any) -> None:
    if int(least) < -EXACT_INTEGERS or int(most) > EXACT_INTEGERS:
        raise NotFloatsError("diff takes integers up to 2**53, which float64 holds")


def _from_torch(x: Any) -> tuple[Any, bool]:
    x = x.detach()
    if x.is_complex():
        return split(x), True
    if x.is_floating_point():
        return (x if x.element_size() > 1 else x.float()), False
    return _from_numpy(x.cpu().numpy())


def _from_numpy(x: Any) -> tuple[Any, bool]:
    if x.dtype.kind == "c":
        return split(x), True
    if x.dtype.kind in "iu":
        _need_exact(x.min(initial=0), x.max(initial=0))
    if x.dtype.kind in "biu":
        return x.astype("f8"), False
    if x.dtype.name.startswith("float8"):
        return x.astype("f4"), False
    if x.dtype.name not in NAMES.values():
        raise NotFloatsError(f"diff takes floats, complex numbers and integers, not {x.dtype}")
    return x, False


def _as_floats(x: Any) -> tuple[Any, bool]:
    if is_from(type(x), "torch", "Tensor"):
        return _from_torch(x)
    if str(getattr(x, "dtype", "")) in NAMES.values():
        return x, False
    if is_from(type(x), "cupy", "ndarray"):
        return _from_numpy(x.get())
    if is_from(type(x), "jax", "Array"):
        return _from_numpy(x.__array__())
    if hasattr(x, "__array__"):
        return _from_numpy(to_numpy(x))
    if isinstance(x, int):
        _need_exact(x, x)
    return (split(x), True) if is_complex(x) else (x, False)


def sides_of(arrays: list[Any], owners: list[Any]) -> list[Side]:
    """Adds whatever keeps their memory alive to `owners`."""
    sides = []
    for x in arrays:
        floats, has_parts = _as_floats(x)
        owners.append(library_of(floats).view(floats))
        sides.append(Side(owners[-1].operand, has_parts, repr(x) if type(x) is float else ""))
    return sides
