"""The derivatives of the operators. Every sum in them is exact, and they can be differentiated again.

Each class is made from an operator's name, arguments and result. `pull` takes the result's gradient to the
argument at some place, and `push` takes that argument's tangent to the result. `reads` lists the
places whose values `pull` needs. Of the other tensors it gets only the shape and the type.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .kernels import Arguments

ops = torch.ops.ulpsum
THE_RESULT = -1  # as a place


def _stretched_dims(x: Tensor, shape: Sequence[int]) -> list[int]:
    return [dim for dim in range(-len(shape), 0) if (dim < -x.ndim or x.shape[dim] == 1) and shape[dim] != 1]


def _stretch(x: Tensor, shape: Sequence[int]) -> Tensor:
    """expand(), but with an exact gradient if it is to have one."""
    dims = _stretched_dims(x, shape) if x.requires_grad and torch.is_grad_enabled() else []
    if not dims:
        return x.expand(shape)
    return ops.repeat(x[(None,) * (len(shape) - x.ndim)], dims, [shape[dim] for dim in dims])


def _sum_to(
    like: Tensor, terms: Tensor, factors: Tensor | None = None, where: Tensor | None = None
) -> Tensor:
    """Adds up terms * factors along the axes that `like` was broadcast along."""
    dims = _stretched_dims(like, terms.shape)
    if dims:
        return ops.sum(terms, dims, like.dtype, factors, where).reshape(like.shape)
    products = terms if factors is None else terms * factors
    return (products if where is None else products.where(where, 0)).to(like.dtype).reshape(like.shape)


class Slope(NamedTuple):
    """How result j changes with input i: by (factor[i] - centre[j]) / size[j] / divisor[j]."""

    factor: Tensor | None = None
    centre: Tensor | None = None
    size: Tensor | None = None
    divisor: Tensor | None = None


class Statistic:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        a = Arguments(*given)
        reads_x = name not in ("sum", "mean") or a.skipna or a.weights is not None
        return [*range(0 if reads_x else 1, len(given)), *([THE_RESULT] if name in ("std", "norm") else [])]

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        self.name, self.a, self.result = name, Arguments(*given), result
        a = self.a
        self.shape = a.shape
        dtypes = (a.dtype, a.x.dtype, a.x.dtype if a.weights is None else a.weights.dtype)
        # Windows overlap, so their centres come off only after summing, which needs the spare digits.
        self.work = torch.float64 if torch.float64 in dtypes or a.window else torch.float32
        self.counted = a.where
        if a.skipna:
            self.counted = ~a.x.isnan() if a.where is None else ~a.x.isnan() & a.where
        self.is_valid = self._count() >= a.min_count if a.window else None

    def _grouped(self, operator: Any, x: Tensor, dtype: torch.dtype, weights: Tensor | None = None) -> Tensor:
        a = self.a
        x = _stretch(x, self.shape)
        return operator(x, a.dims, dtype, weights, self.counted, False, 0, a.keys, a.groups, a.window)

    def _count(self) -> Tensor:
        a = self.a
        if self.counted is None and a.keys is None and not a.window:
            return self.result.new_full((), math.prod([self.shape[d] for d in a.dims]), dtype=torch.float64)
        if self.counted is None:
            shape = [n if d == a.dims[0] % len(self.shape) else 1 for d, n in enumerate(self.shape)]
            ones = a.x.new_ones(()).expand(shape)
            return ops.sum(ones, a.dims, torch.float64, None, None, False, 0, a.keys, a.groups, a.window)
        return self._grouped(ops.sum, a.x.new_ones(()), torch.float64)

    def _spread(self, results: Tensor) -> Tensor:
        """For each value, the sum of the results that it is part of."""
        a = self.a
        if a.keys is not None:
            return _stretch(ops.index_select(results, a.dims[0], a.keys), self.shape)
        if a.window:
            reversed_sums = ops.sum(results.flip(a.dims), a.dims, self.work, window=a.window)
            return reversed_sums.flip(a.dims)
        return _stretch(results, self.shape)

    def _factor(self, x: Tensor | None) -> Tensor | None:
        if x is None:
            return None
        x = _stretch(x.to(self.work), self.shape)
        return x if self.counted is None else x.where(self.counted, 0)

    def _slope(self, place: int) -> Slope:
        a, is_of_x = self.a, place == 0
        factor = self._factor(a.x if not is_of_x or self.name not in ("sum", "mean") else a.weights)
        if self.name == "sum":
            return Slope(factor)
        if self.name == "mean":
            count = (
                self._count()
                if a.weights is None
                else self._grouped(ops.sum, _floats(a.weights), torch.float64)
            )
            centre = None if is_of_x else self._grouped(ops.mean, a.x, torch.float64, a.weights)
            return Slope(factor, centre, None, count)
        # A root has no slope at 0. As in PyTorch, it is taken as 0.
        size = None if self.name == "var" else self.result.to(self.work).where(self.result != 0, math.inf)
        if self.name == "norm":
            return Slope(factor, None, size)
        if self.name not in ("var", "std"):
            raise NotImplementedError(f"{self.name} has no derivative")
        count = (self._count() - a.ddof).clamp(min=0)
        centre = self._grouped(ops.mean, a.x, torch.float64)
        return Slope(factor, centre, size, count / 2 if self.name == "var" else count)

    def _deviations(self, slope: Slope) -> Tensor | None:
        """For groups that do not overlap. A float32 centre may be large, and so comes off in two parts."""
        deviations = slope.factor
        if deviations is not None and slope.centre is not None:
            head = slope.centre.to(self.work)
            deviations = deviations - self._spread(head)
            if self.work != torch.float64:
                deviations = deviations - self._spread((slope.centre - head).to(self.work))
        if deviations is not None and slope.size is not None:
            deviations = deviations / self._spread(slope.size)
        return deviations

    def _where_valid(self, x: Tensor, otherwise: float) -> Tensor:
        return x if self.is_valid is None else x.where(self.is_valid, otherwise)

    def _divided(self, x: Tensor, slope: Slope) -> Tensor:
        """A window that is NaN for lack of values is a constant."""
        for divisor in (slope.divisor, slope.size if self.a.window else None):
            x = x if divisor is None else x / self._where_valid(divisor, 1)
        return self._where_valid(x, 0).to(self.work)

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        like, slope = self.a[place], self._slope(place)
        scaled = self._divided(gradient.to(self.work), slope)
        if not self.a.window:
            return _sum_to(like, self._spread(scaled), self._deviations(slope), self.counted)
        terms = self._spread(scaled) if slope.factor is None else self._spread(scaled) * slope.factor
        if slope.centre is not None:
            terms = terms - self._spread(scaled * self._where_valid(slope.centre, 0))
        return _sum_to(like, terms, None, self.counted)

    def push(self, tangent: Tensor, place: int) -> Tensor:
        slope = self._slope(place)
        if not self.a.window:
            return self._divided(self._grouped(ops.sum, tangent, self.work, self._deviations(slope)), slope)
        total = self._grouped(ops.sum, tangent, self.work, slope.factor)
        if slope.centre is not None:
            total = total - self._where_valid(slope.centre, 0) * self._grouped(ops.sum, tangent, self.work)
        return self._divided(total, slope)


def _floats(weights: Tensor) -> Tensor:
    return weights if weights.is_floating_point() else weights.double()


class Cumsum:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        return ()

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        self.x, self.dim, self.dtype = given

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        return ops.cumsum(gradient.flip(self.dim), self.dim, self.x.dtype).flip(self.dim)

    def push(self, tangent: Tensor, place: int) -> Tensor:
        return ops.cumsum(tangent, self.dim, self.dtype)


class IndexAdd:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        return (2,)

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        self.x, self.dim, self.keys, self.values = given

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        return (
            gradient if place == 0 else _sum_to(self.values, ops.index_select(gradient, self.dim, self.keys))
        )

    def push(self, tangent: Tensor, place: int) -> Tensor:
        return (
            tangent.clone()
            if place == 0
            else ops.index_add(torch.zeros_like(self.x), self.dim, self.keys, tangent)
        )


class IndexSelect:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        return (2,)

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        self.x, self.dim, self.keys = given

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        return ops.sum(gradient, [self.dim], self.x.dtype, keys=self.keys, groups=self.x.shape[self.dim])

    def push(self, tangent: Tensor, place: int) -> Tensor:
        return ops.index_select(tangent, self.dim, self.keys)


class Repeat:
    @staticmethod
    def reads(name: str, given: Sequence[Any]) -> Sequence[int]:
        return ()

    def __init__(self, name: str, given: Sequence[Any], result: Tensor) -> None:
        self.x, self.dims, self.lengths = given

    def pull(self, gradient: Tensor, place: int) -> Tensor:
        return ops.sum(gradient, self.dims, self.x.dtype)

    def push(self, tangent: Tensor, place: int) -> Tensor:
        return ops.repeat(tangent, self.dims, self.lengths)
