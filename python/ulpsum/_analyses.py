"""explain and diff, on arrays in memory. Printing a result gives the command's report."""

import math
import struct
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from . import _core
from ._convert import require_aligned
from ._library import Shape
from ._lookup import library_of
from ._modes import DefaultModes
from ._reduce import METHODS


@dataclass(frozen=True)
class Judgement:
    value: float
    ulps: float
    verdict: str  # correct, reproduced, impossible, plausible or suspicious
    orders: list[str]  # that give it


@dataclass(frozen=True)
class Explanation:
    n: int
    exact: float
    condition: float
    methods: dict[str, float]
    results: list[Judgement]
    report: str = field(repr=False)

    def __str__(self) -> str:
        return self.report


@dataclass(frozen=True)
class Comparison:
    n: int
    differing: int
    max_ulps: float
    verdict: str  # identical, truncation, printing, precision, rounding or unexplained
    worst: list[Shape]  # indices into the first array
    report: str = field(repr=False)

    def __str__(self) -> str:
        return self.report


def _printed(text: str) -> tuple[float, int, str]:
    text = text.strip().replace("_", "").lower()
    value = float.fromhex(text) if "x" in text else float(text.replace("d", "e"))
    if math.isinf(value) and "inf" not in text:
        raise ValueError(f"the result {text!r} is too large for float64")
    return value, 0, text


def _claim(result: Any, values_type: int) -> tuple[float, int, str]:
    """A library's scalar has a type. A Python float has lost it, and may have been copied from print."""
    if isinstance(result, str):
        return _printed(result)
    value = float(result)
    if hasattr(result, "dtype") and not isinstance(result, Integral):
        return value, library_of(result).view(result)[1], ""
    fits_f32 = not abs(value) < 3e38 or struct.unpack("f", struct.pack("f", value))[0] == value
    return (value, 0, "") if values_type == _core.F64 or fits_f32 else _printed(repr(value))


def explain(x: Any, *results: Any) -> Explanation:
    """Judges each result that claims to be the sum of x: a number, or a string as it was printed."""
    view = library_of(x).view(x)
    with DefaultModes():
        claims = [_claim(result, view[1]) for result in results]
        n, exact, condition, sums, judged, report = _core.explain(view[0], claims)
    return Explanation(
        n, exact, condition, dict(zip(METHODS, sums, strict=True)), [Judgement(*j) for j in judged], report
    )


def _unravel(index: int, shape: Shape) -> Shape:
    return (*_unravel(index // shape[-1], shape[:-1]), index % shape[-1]) if shape else ()


def diff(a: Any, b: Any) -> Comparison:
    """Says whether rounding can explain how two arrays, from any libraries and devices, differ."""
    first, second = library_of(a).view(a), library_of(b).view(b)
    require_aligned(a, b)
    with DefaultModes():
        n, differing, max_ulps, verdict, worst, report = _core.diff(first[0], second[0])
    return Comparison(n, differing, max_ulps, verdict, [_unravel(i, first[2]) for i in worst], report)
