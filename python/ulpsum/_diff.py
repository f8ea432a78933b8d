"""diff, on arrays in memory."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._arrays.convert import require_aligned
from ._arrays.library import Shape
from ._modes import DefaultModes
from ._report import Report
from ._sides import sides_of
from ._trees import entries, is_tree


@dataclass(frozen=True)
class Comparison(Report):
    n: int
    differing: int
    max_ulps: float
    # identical, printing, precision, rounding, truncation, systematic, unexplained or mismatched
    verdict: str
    worst: list[Shape]  # indices into the first array
    ok: bool
    suspects: list[str]  # causes that would fit, such as "tf32"
    nearer: str | None  # to the reference: "a" or "b"
    report: str = field(repr=False)
    # Of dicts and lists: the first array that diverges, whose `worst` and `suspects` these are; and all.
    first: str | None = None
    arrays: dict[str, "Comparison"] = field(default_factory=dict, repr=False)


def _options(precision: Any, max_ulps: float | None) -> tuple[str | None, float]:
    if max_ulps is not None and not max_ulps >= 0:
        raise ValueError(f"max_ulps must be 0 or more, not {max_ulps}")
    name = None if precision is None else str(getattr(precision, "__name__", precision))
    return name and name.removeprefix("torch."), math.nan if max_ulps is None else max_ulps


def diff(
    a: Any, b: Any, *, precision: Any = None, reference: Any = None, max_ulps: float | None = None
) -> Comparison:
    """Says whether rounding explains how two arrays differ, or two nests of dicts and lists of them.

    `precision` accepts the rounding of "tf32", "bf16", "f16" or "f32" arithmetic. With `reference`, the
    report says which side is nearer to it. With `max_ulps`, the largest gap alone decides `ok`.
    """
    operands = [a, b] if reference is None else [a, b, reference]
    with DefaultModes():
        options = _options(precision, max_ulps)
        are_nests = all(isinstance(x, (Mapping, list, tuple)) for x in (a, b))
        if are_nests and (is_tree(a) or is_tree(b)):
            whole, first, lines = _core.diff_model(entries(operands), options)
            arrays = {name: Comparison(*line) for name, line in lines}
            return dataclasses.replace(Comparison(*whole), first=first, arrays=arrays)
        if any(isinstance(x, Mapping) for x in operands):
            raise TypeError("diff takes two arrays or two dicts, not one of each")
        require_aligned(*operands)
        owners: list[Any] = []
        return Comparison(*_core.diff(list(sides_of(operands, owners)), options))
