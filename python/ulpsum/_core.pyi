from typing import Any

VERSION: str
METHODS: str  # their names, separated by commas
HAS_CUDA: int
F16: int
BF16: int
F32: int
F64: int
SUM: int
ADD: int
DOT: int
SUM_AXES: int
MEAN_AXES: int
ACCUMULATOR_BYTES: int
VECTOR_LENGTH: int

# An operand is a buffer of floats, or a tuple: (address, type, shape, strides or None, bytes in a unit of
# stride, GPU or -1, stream). Nothing here checks that an address, or `out`, is what it claims to be.

# `out` is an address on x's device, or a host buffer, or None to have the one result returned.
def reduce(operation: int, x: Any, y: Any, axes: int, method: int, result: int, out: Any, /) -> Any: ...

# The exact sum of a buffer, or the dot product of two, as the item of `single` or `double`, which are arrays
# of one value. None if the operands are not buffers of floats, or not vectors of one length and type.
def quick(single: Any, double: Any, x: Any, y: Any = ..., /) -> Any: ...
def pack(numbers: list[Any], /) -> bytes: ...
def unpack(values: bytearray, code: int, /) -> list[float]: ...
def enter_default_modes() -> bytes: ...
def restore_modes(saved: bytes, /) -> None: ...
def merge(total: bytearray, other: bytearray, /) -> None: ...
def rounded(total: bytearray, result: int, /) -> tuple[float, float, int]: ...  # sum, mean, count
def to_vector(total: bytearray, /) -> bytes: ...
def from_vector(vector: bytearray, /) -> bytearray: ...

# A claim is (value, type or 0, its text or "" if it is known to the bit).
def explain(
    x: Any, claims: list[tuple[float, int, str]], /
) -> tuple[int, float, float, list[float], list[tuple[float, float, str, list[str]]], str]: ...
def diff(a: Any, b: Any, /) -> tuple[int, int, float, str, list[int], str]: ...
