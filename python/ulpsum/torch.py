"""For PyTorch: exact sums over the ranks of torch.distributed, and a lookup with an exact gradient.

In an all-reduce, each rank gets one slice of every rank's values, sums it exactly, and shares the result.
That moves as many bytes as a ring does. Importing this also registers the operators, as loading an exported
program needs.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist

from ._accumulator import ArrayAccumulator
from ._operators.calls import index_select
from ._stacks import stack_of
from ._statistics import mean, sum
from ._types import CODES

__all__ = ["all_reduce", "ddp_hook", "index_select"]


def _padded(rows: torch.Tensor, depth: int, width: int) -> torch.Tensor:
    """-0 changes no sum."""
    if rows.shape == (depth, width):
        return rows
    return torch.nn.functional.pad(rows, (0, width - rows.shape[1], 0, depth - len(rows)), value=-0.0)


def _as_bytes(x: torch.Tensor) -> torch.Tensor:
    """Every back end can move these."""
    return x.view(-1).view(torch.uint8)


def _own_slices(rows: torch.Tensor, group: Any) -> torch.Tensor:
    """This rank's slice of every rank's rows. All ranks give the same shape."""
    ranks, (depth, n) = dist.get_world_size(group), rows.shape
    width = -(-n // ranks)
    sent = _padded(rows, depth, width * ranks).reshape(depth, ranks, width).transpose(0, 1).contiguous()
    received = torch.empty_like(sent)
    dist.all_to_all_single(_as_bytes(received), _as_bytes(sent), group=group)
    return received.view(ranks * depth, width)


def _joined(rows: torch.Tensor, n: int, group: Any) -> torch.Tensor:
    """The first n values of each row, from all ranks' slices of them."""
    received = rows.new_empty((dist.get_world_size(group), *rows.shape))
    dist.all_gather([_as_bytes(part) for part in received], _as_bytes(rows.contiguous()), group=group)
    return received.transpose(0, 1).reshape(len(rows), -1)[:, :n]


def _over_ranks(value: int, operation: Any, like: torch.Tensor, group: Any) -> int:
    number = torch.tensor([value], device=like.device)
    dist.all_reduce(number, operation, group)
    return int(number)


def _reduce_tensor(tensor: torch.Tensor, statistic: Callable[..., torch.Tensor], group: Any) -> None:
    CODES[tensor.dtype]  # refuses another type before anything is sent
    tensor = tensor.detach()
    if tensor.numel():
        mine = statistic(_own_slices(tensor.reshape(1, -1), group), 0, tensor.dtype, keepdims=True)
        tensor.copy_(_joined(mine, tensor.numel(), group).reshape(tensor.shape))


def _merge_accumulators(total: ArrayAccumulator, group: Any) -> None:
    if not isinstance(total.stack, torch.Tensor):
        raise TypeError("each rank must first add a tensor to its accumulator, if only one of no rows")
    shape = total.stack.shape[1:]
    n = shape.numel()
    count = _over_ranks(total.count, dist.ReduceOp.SUM, total.stack, group)
    if count and n:
        rows = total.stack.double().reshape(len(total.stack), n)
        depth = _over_ranks(len(rows), dist.ReduceOp.MAX, rows, group)
        mine = stack_of(_own_slices(_padded(rows, depth, n), group))
        depth = _over_ranks(len(mine), dist.ReduceOp.MAX, rows, group)
        total.stack = _joined(_padded(mine, depth, mine.shape[1]), n, group).reshape(depth, *shape)
    total._count = count


def all_reduce(tensor: torch.Tensor | ArrayAccumulator, group: Any = None) -> None:
    """Replaces the tensor, on every rank, by the correctly rounded sum of all ranks' tensors.

    An Accumulator(x, axis=...) of tensors becomes the merge of all ranks', which is still exact.
    """
    if dist.get_rank(group) < 0:
        return
    if isinstance(tensor, ArrayAccumulator):
        _merge_accumulators(tensor, group)
    else:
        _reduce_tensor(tensor, sum, group)


def ddp_hook(group: Any, bucket: dist.GradBucket) -> torch.futures.Future[torch.Tensor]:
    """For model.register_comm_hook(None, ddp_hook). Each gradient becomes its true mean, rounded once."""
    gradients = bucket.buffer()
    _reduce_tensor(gradients, mean, group)
    done: torch.futures.Future[torch.Tensor] = torch.futures.Future(
        devices=[gradients.device] if gradients.is_cuda else None
    )
    done.set_result(gradients)
    return done
