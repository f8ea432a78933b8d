"""Assertions that need no tolerances."""

from typing import Any

from ._diff import diff

__all__ = ["assert_close"]


def assert_close(
    a: Any, b: Any, *, precision: Any = None, reference: Any = None, max_ulps: float | None = None
) -> None:
    """Raises AssertionError, with diff's report, unless rounding explains how a and b differ."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    comparison = diff(a, b, precision=precision, reference=reference, max_ulps=max_ulps)
    if not comparison.ok:
        raise AssertionError(comparison.report.rstrip())
