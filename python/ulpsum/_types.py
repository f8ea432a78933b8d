"""The four number types, under the names that array libraries give them."""

from typing import Any

from ._core import BF16, F16, F32, F64

NAMES = {F16: "float16", BF16: "bfloat16", F32: "float32", F64: "float64"}
BYTES = {F16: 2, BF16: 2, F32: 4, F64: 8}

_BY_NAME = {name: code for code, name in NAMES.items()}
_BY_NAME |= {"bf16": BF16, "f32": F32, "f64": F64, "float": F64, "double": F64, "half": F16}
_BY_NAME |= {"f2": F16, "f4": F32, "f8": F64}  # NumPy counts bytes


class _Codes(dict[Any, int]):
    """Maps any library's dtype, or a name, to its code, and remembers it."""

    def __missing__(self, dtype: Any) -> int:
        name = getattr(dtype, "name", None) or getattr(dtype, "__name__", None) or str(dtype)
        name = str(name).removeprefix("torch.")
        if isinstance(dtype, bool):
            raise TypeError("the third argument is dtype: give keepdim by its name")
        if name == "f16":
            raise TypeError('the dtype "f16" is long double to NumPy: for half precision, say "float16"')
        if name not in _BY_NAME:
            advice = (
                "only sum, mean and diff take complex values" if "complex" in name else "convert it first"
            )
            raise TypeError(f"ulpsum takes float16, bfloat16, float32 and float64, not {name}: {advice}")
        self[dtype] = _BY_NAME[name]
        return self[dtype]


CODES = _Codes()


def common_type(a: int, b: int) -> int:
    return a if a == b else F64 if F64 in (a, b) else F32


def result_type(dtype: Any, values_type: int) -> int:
    return CODES[dtype] if dtype is not None else F64 if values_type == F64 else F32
