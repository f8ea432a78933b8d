"""explain, on arrays in memory."""

import math
import struct
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from . import _core
from ._arrays.lookup import library_of
from ._modes import DefaultModes
from ._reduce import METHODS
from ._report import Report


@dataclass(frozen=True)
class Judgement:
    value: float
    ulps: float
    verdict: str  # correct, reproduced, impossible, plausible or suspicious
    orders: list[str]  # that give it
    of: str  # what it was taken for: "sum" or "mean"
    by_chance: bool  # whether the match with those orders says little
    sign: str | None  # such as "stalled", "dropped tail" or "n - 1"


@dataclass(frozen=True)
class Explanation(Report):
    n: int
    exact: float
    condition: float
    methods: dict[str, float]
    results: list[Judgement]
    ok: bool
    report: str = field(repr=False)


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
        return value, library_of(result).view(result).code, ""
    fits_f32 = not abs(value) < 3e38 or struct.unpack("f", struct.pack("f", value))[0] == value
    is_exact = values_type == _core.F64 or (values_type == _core.F32 and fits_f32)
    return (value, 0, "") if is_exact else _printed(repr(value))


def explain(x: Any, *results: Any, of: str | None = None) -> Explanation:
    """Judges each result, which is a number or a string as it was printed.

    `of` says whether they claim to be the "sum" of x or its "mean". Without it, each is taken for the sum
    unless it fits only the mean.
    """
    view = library_of(x).view(x)
    with DefaultModes():
        claims = [_claim(result, view.code) for result in results]
        n, exact, condition, by_method, judged, ok, report = _core.explain(view.operand, claims, of)
    methods = dict(zip(METHODS, by_method, strict=True))
    return Explanation(n, exact, condition, methods, [Judgement(*j) for j in judged], ok, report)
