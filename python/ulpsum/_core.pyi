from collections.abc import Callable, Iterable
from typing import Any

VERSION: str
METHODS: str  # their names, separated by commas
STATISTICS: dict[str, int]
HAS_CUDA: int
F16: int
BF16: int
F32: int
F64: int
SUM: int
ADD: int
ADD_MOMENTS: int
REDUCE: int
KEYS: int
SEGMENTS: int
PREFIXES: int
WINDOWS: int
SUM_TOTAL: int
COUNT_TOTAL: int
PAIRED: int
ONLY_IN_A: int
ONLY_IN_B: int
CONTENTS_DIFFER: int
ACCUMULATOR_BYTES: int
MOMENTS_BYTES: int

# An operand is a buffer of floats, or an Operand. Nothing here checks what lies at an address.

# `details` is None for a sum, or else Details. `out` is an address on x's device, or a host buffer, or None
# to have the one result returned.
def reduce(operation: int, x: Any, details: Any, axes: int, method: int, result: int, out: Any, /) -> Any: ...

# One result from a buffer, as the item of `single` or `double`, which are arrays of one value. `more` is as
# `details` is, or a second vector for a dot product. None if the operands are not buffers of floats, or not
# vectors of one length and type.
def quick(single: Any, double: Any, x: Any, more: Any, /) -> Any: ...

# Returns the address, the kind of number ("float", "int" and so on), its bits, the shape and the strides.
def read_dlpack(capsule: Any, /) -> tuple[int, str, int, tuple[int, ...], tuple[int, ...] | None]: ...

# The GPU that has this address. It waits for the stream, unless that is 0.
def locate(address: int, stream: int, /) -> int: ...

# A level is (total, scale, address, type), as core/stacks/stacks.h defines them. `make` takes the first two,
# and returns the address of a new level. `wanted` is (statistic, whether weighted, ddof, type, count).
def stack(x: Any, details: Any, axes: int, make: Callable[[int, int], int], /) -> None: ...
def merge_stacks(
    levels: list[tuple[int, int, int, int]], size: int, make: Callable[[int, int], int], /
) -> None: ...
def round_stacks(
    levels: list[tuple[int, int, int, int]], size: int, wanted: tuple[int, bool, int, int, int], out: int, /
) -> None: ...

# `check` is called on each item that is neither a float nor an int, and may raise.
def pack(numbers: list[Any], check: Callable[[Any], None], /) -> bytes: ...
def unpack(values: bytearray, code: int, /) -> list[float]: ...
def enter_default_modes() -> bytes: ...
def restore_modes(saved: bytes, /) -> None: ...
def merge(total: bytearray, other: bytearray, /) -> None: ...

# `wanted` is (statistic, ddof, type). Returns that and the count.
def rounded(total: bytearray, wanted: tuple[int, int, int], /) -> tuple[float, int]: ...
def to_vector(total: bytearray, /) -> bytes: ...
def from_vector(vector: bytes, /) -> bytearray: ...

# A claim is (value, type or 0, its text or "" if it is known to the bit). The tuples that these three
# return hold the fields of Explanation and Comparison, in order.
def explain(x: Any, claims: list[tuple[float, int, str]], of: str | None, /) -> tuple[Any, ...]: ...

# A side is (operand, whether its last axis holds complex parts, its repr if it is a Python float). A third
# side is the reference. The options are (precision, max_ulps or NaN).
def diff(sides: list[tuple[Any, bool, str]], options: tuple[str | None, float], /) -> tuple[Any, ...]: ...

# An entry is (name, PAIRED, sides), or has no sides and says why. Returns the whole, the name of the first
# array that diverges, and each entry's name and result.
def diff_model(
    entries: Iterable[tuple[str, int, list[Any]]], options: tuple[str | None, float], /
) -> tuple[tuple[Any, ...], str | None, list[tuple[str, tuple[Any, ...]]]]: ...

# `call` gets a buffer and the range of its values to sum, and returns the sum or why it failed. The subject
# is (type, name). Returns the fields of Audit.
def audit(
    call: Callable[[bytearray, int, int], float | str], subject: tuple[int, str], /
) -> tuple[bool, list[str], int | None, str]: ...
