"""The derivatives of the operators. Every sum in them is exact, and they can be differentiated again.

Each class is made from an operator's name, arguments and result. `pull` takes the result's gradient to the
argument at some place, and `push` takes that argument's tangent to the result. `reads` lists the places whose
values `pull` needs; of the other tensors it gets only the shape and the type. The statistics' class is in
slopes.py.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

ops = torch.ops.ulpsum
THE_RESULT = -1  # as a place


def _stretched_dims(x: Tensor, shape: Sequence[int]) -> list[int]:
    return [dim for dim in range(-len(shape), 0) if (dim < -x.ndim or x.shape[dim] == 1) and shape[dim] != 1]


def stretch(x: Tensor, shape: Sequence[int]) -> Tensor:
    """expand(), but with an exact gradient if it is to have one."""
    dims = _stretched_dims(x, shape) if x.requires_grad and torch.is_grad_enabled() else []
    if not dims:
        return x.expand(shape)
    return ops.repeat(x[(None,) * (len(shape) - x.ndim)], dims, [shape[dim] for dim in dims])


def sum_to(like: Tensor, terms: Tensor, factors: Tensor | None = None, where: Tensor | None = None) -> Tensor:
    """Adds up terms * factors along the axes that `like` was broadcast along."""
    dims = _stretched_dims(like, terms.shape)
    if dims:
        return ops.sum(terms, dims, like.dtype, factors, where).reshape(like.shape)
    products = terms if factors is None else terms * factors
    return (products if where is None else products.where(where, 0)).to(like.dtype).reshape(like.shape)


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
            gradient if place == 0 else sum_to(self.values, ops.index_select(gradient, self.dim, self.keys))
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
