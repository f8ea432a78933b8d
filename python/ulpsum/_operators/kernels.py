"""What each operator takes, what it computes, and the shape of its result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._groups import add_at_keys
from .._reduce import reduce
from .._request import Request

STATISTIC_SCHEMA = (
    "(Tensor x, int[] dims, ScalarType dtype, Tensor? weights=None, Tensor? where=None, bool skipna=False, "
    "int ddof=0, Tensor? keys=None, SymInt groups=0, int window=0, int min_count=0) -> Tensor"
)


class Arguments(NamedTuple):
    """Those of a statistic. Its result keeps every axis, and x and the weights are broadcast together."""

    x: Tensor
    dims: Sequence[int]
    dtype: torch.dtype
    weights: Tensor | None = None
    where: Tensor | None = None
    skipna: bool = False
    ddof: int = 0
    keys: Tensor | None = None
    groups: int = 0
    window: int = 0
    min_count: int = 0

    @property
    def shape(self) -> Any:
        if self.weights is None:
            return self.x.shape
        return torch.broadcast_shapes(self.x.shape, self.weights.shape)


def _bare(x: Tensor | None) -> Any:
    return None if x is None else x.detach()


def statistic(name: str, *given: Any) -> Any:
    a = Arguments(*given)
    request = Request(name, tuple(a.dims), a.dtype, True, a.where, a.skipna, _bare(a.weights), a.ddof)
    if a.keys is not None:
        request = request._replace(by=a.keys, groups=a.groups)
    if a.window:
        request = request._replace(window=a.window, min_count=a.min_count)
    return reduce(a.x.detach() if a.weights is None else a.x.detach().expand(a.shape), request)


def fake_statistic(*given: Any) -> Tensor:
    a = Arguments(*given)
    shape = list(a.shape)
    for dim in () if a.window else a.dims:
        shape[dim] = 1 if a.keys is None else a.groups
    return a.x.new_empty(shape, dtype=a.dtype)


def cumsum(x: Tensor, dim: int, dtype: torch.dtype) -> Any:
    return reduce(x.detach(), Request("sum", dim, dtype, is_running=True))


def fake_cumsum(x: Tensor, dim: int, dtype: torch.dtype) -> Tensor:
    return x.new_empty(x.shape, dtype=dtype)


def index_add(x: Tensor, dim: int, keys: Tensor, values: Tensor) -> Tensor:
    """The values have as many dimensions as x."""
    out = x.detach().clone(memory_format=torch.contiguous_format)
    add_at_keys(out.movedim(dim, 0), keys, values.detach().movedim(dim, 0))
    return out


def fake_index_add(x: Tensor, dim: int, keys: Tensor, values: Tensor) -> Tensor:
    return x.new_empty(x.shape)


# These two only copy. They are operators so that their gradients, which are sums, can be exact.
def index_select(x: Tensor, dim: int, keys: Tensor) -> Tensor:
    return x.detach().index_select(dim, keys if keys.dtype == torch.int32 else keys.long()).contiguous()


def repeat(x: Tensor, dims: Sequence[int], lengths: Sequence[int]) -> Tensor:
    """Stretches axes of length 1."""
    shape = list(x.shape)
    for dim, length in zip(dims, lengths, strict=True):
        shape[dim] = length
    return x.detach().expand(shape).clone(memory_format=torch.contiguous_format)
