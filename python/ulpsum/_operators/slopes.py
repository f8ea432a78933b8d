"""The derivatives of the statistics, as classes of the kind that derivatives.py describes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .derivatives import THE_RESULT, ops, stretch, sum_to
from .kernels import Arguments

_LINEAR = ("sum", "mean")


class Slope(NamedTuple):
    """Result j changes with input i by factor[i] / size[j] / divisor[j]. An absent one is 1."""

    factor: Tensor | None = None
    is_centred: bool = False  # the mean of result j's factors comes off first
    size: Tensor | None = None
    divisor: Tensor | None = None


def _finite(x: Tensor, otherwise: float = 0) -> Tensor:
    return x.where(x.isfinite(), otherwise)


class _Grouped:
    """What the groupings share. `work` is the type of all arithmetic but the sums."""

    def __init__(self, name: str, a: Arguments, result: Tensor, work: torch.dtype) -> None:
        self.name, self.a, self.work, self.shape = name, a, work, a.shape
        self.counted = a.where
        if a.skipna:
            self.counted = ~a.x.isnan() if a.where is None else ~a.x.isnan() & a.where
        has_many = a.keys is not None or a.window
        self.value = result
        if (name in ("std", "norm") or has_many) and name not in _LINEAR and result.dtype != work:
            self.value = self._reduce(getattr(ops, name), a.x, ddof=a.ddof)
        # One group's NaN must not reach the gradient if its result is not used.
        self.is_lost = ~self.value.isfinite() if has_many and _can_be_lost(name, a) else None

    def _reduce(self, operator: Any, x: Tensor, weights: Tensor | None = None, ddof: int = 0) -> Tensor:
        a = self.a
        terms = (weights, self.counted, False, ddof)
        return operator(stretch(x, self.shape), a.dims, self.work, *terms, a.keys, a.groups, a.window)

    def _mean(self, x: Tensor) -> Tensor:
        mean = self._reduce(ops.mean, x, self.a.weights)
        return mean if self.is_lost is None else _finite(mean)

    def _count(self) -> Tensor:
        a = self.a
        if self.counted is None and a.keys is None and not a.window:
            return a.x.new_full((), math.prod([self.shape[d] for d in a.dims]), dtype=torch.float64)
        along = (
            [n if d == a.dims[0] % len(self.shape) else 1 for d, n in enumerate(self.shape)] if a.dims else []
        )
        ones = a.x.new_ones(()).expand(along if self.counted is None else self.shape)
        return ops.sum(ones, a.dims, torch.float64, None, self.counted, False, 0, a.keys, a.groups, a.window)

    def _factor(self, x: Tensor) -> Tensor:
        x = stretch(x.to(self.work), self.shape)
        x = x if self.is_lost is None else _finite(x)
        return x if self.counted is None else x.where(self.counted, 0)

    def _linear_slope(self, place: int) -> Slope:
        a = self.a
        if a.weights is None:
            return Slope(divisor=self._count() if self.name == "mean" else None)
        factor = self._factor(a.x if place else a.weights)
        if self.name == "sum":
            return Slope(factor)
        weights = a.weights if a.weights.is_floating_point() else a.weights.double()
        return Slope(factor, place != 0, None, self._reduce(ops.sum, weights))

    def _slope(self, place: int) -> Slope:
        if self.name in _LINEAR:
            return self._linear_slope(place)
        factor = self._factor(self.a.x)
        # A root has no slope at 0. As in PyTorch, it is taken as 0.
        size = None if self.name == "var" else self._unless_lost(self.value.where(self.value != 0, math.inf))
        if self.name == "norm":
            return Slope(factor, False, size)
        if self.name not in ("var", "std"):
            raise NotImplementedError(f"{self.name} has no derivative")
        pairs = (self._count() - self.a.ddof).clamp(min=0)
        return Slope(factor, True, size, pairs / 2 if self.name == "var" else pairs)

    def _unless_lost(self, divisor: Tensor) -> Tensor:
        return divisor if self.is_lost is None else divisor.where(~self.is_lost, 1)

    def _divided(self, x: Tensor, slope: Slope) -> Tensor:
        """For a gradient or a tangent of the results."""
        x = x.to(self.work)
        if self.is_lost is not None:
            x = x.where(~self.is_lost | (x == 0), math.nan)
        return x if slope.divisor is None else (x / self._unless_lost(slope.divisor)).to(self.work)


def _can_be_lost(name: str, a: Arguments) -> bool:
    return name not in _LINEAR or (name == "mean" and a.weights is not None)


class _Apart(_Grouped):
    """Each value is part of one result."""

    def _spread(self, results: Tensor) -> Tensor:
        a = self.a
        return stretch(
            results if a.keys is None else ops.index_select(results, a.dims[0], a.keys), self.shape
        )

    def _deviations(self, slope: Slope) -> Tensor | None:
        deviations = slope.factor
        if deviations is None:
            return None
        for _ in range(
            2 if slope.is_centred else 0
        ):  # the second takes off what the first mean's rounding left
            deviations = deviations - self._spread(self._mean(deviations))
        return deviations if slope.size is None else deviations / self._spread(slope.size)

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        slope = self._slope(place)
        terms = self._spread(self._divided(gradient, slope))
        return sum_to(self.a[place], terms, self._deviations(slope), self.counted)

    def push(self, tangent: Tensor, place: int) -> Tensor:
        slope = self._slope(place)
        return self._divided(self._reduce(ops.sum, tangent, self._deviations(slope)), slope)


class _Windows(_Grouped):
    """Each value is part of many results, so their means can come off only after summing."""

    def _spread(self, results: Tensor) -> Tensor:
        dims = self.a.dims
        return ops.sum(results.flip(dims), dims, self.work, window=self.a.window).flip(dims)

    def _halves(self, factor: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """Shifted factors that cancel little, and the windows that each serves.

        All windows that end within one window's length hold the first value of that stretch, so it is their
        shift. A value is in the windows of one even stretch and one odd one.
        """
        dim, window = self.a.dims[0] % len(self.shape), self.a.window
        length = self.shape[dim]
        stretches = torch.arange(length, device=factor.device) // window
        shifts = factor.detach()
        if self.counted is not None:
            shifts = shifts.where(self.counted, self._mean(shifts).detach())
        for parity in (0, 1):
            starts = (stretches + (stretches + parity) % 2) * window
            shifted = factor - shifts.index_select(dim, starts.clamp(max=length - 1))
            yield shifted, (stretches % 2 == parity)[(..., *[None] * (len(self.shape) - 1 - dim))]

    def _scaled(self, x: Tensor, slope: Slope) -> Tensor:
        """A window that is NaN for lack of values is a constant."""
        is_valid = self._count() >= self.a.min_count
        x = self._divided(x, slope).where(is_valid, 0)
        return x if slope.size is None else x / slope.size

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        slope = self._slope(place)
        scaled = self._scaled(gradient, slope)
        if slope.factor is None or not slope.is_centred:
            return sum_to(self.a[place], self._spread(scaled), slope.factor, self.counted)
        even, odd = (
            self._spread(scaled.where(serves, 0)) * shifted
            - self._spread((scaled * self._mean(shifted)).where(serves, 0))
            for shifted, serves in self._halves(slope.factor)
        )
        return sum_to(self.a[place], even + odd, None, self.counted)

    def push(self, tangent: Tensor, place: int) -> Tensor:
        slope = self._slope(place)
        if slope.factor is None or not slope.is_centred:
            return self._scaled(self._reduce(ops.sum, tangent, slope.factor), slope)
        total = self._reduce(ops.sum, tangent)
        even, odd = (
            (self._reduce(ops.sum, tangent, shifted) - self._mean(shifted) * total).where(serves, 0)
            for shifted, serves in self._halves(slope.factor)
        )
        return self._scaled(even + odd, slope)


class Statistic:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        a = Arguments(*given)
        reads_x = name not in _LINEAR or a.skipna or a.weights is not None
        reads_result = name in ("std", "norm") or ((a.keys is not None or a.window) and _can_be_lost(name, a))
        return [*range(0 if reads_x else 1, len(given)), *([THE_RESULT] if reads_result else [])]

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        a = Arguments(*given)
        dtypes = (a.dtype, a.x.dtype, a.x.dtype if a.weights is None else a.weights.dtype)
        work = torch.float64 if torch.float64 in dtypes or a.window else torch.float32
        grouping = (_Windows if a.window else _Apart)(name, a, result, work)
        self.pull, self.push = grouping.pull, grouping.push
