"""Trains two embeddings to predict ratings, three times with PyTorch's sums and three times with ulpsum's.

    torchrun --nproc-per-node 3 torch_training.py

The runs differ only in the order in which ratings and ranks are added up, as they do when a GPU's atomic
additions race or a job is placed anew. Each run prints checksums of its last gradient and its weights, and
the last norm. The model has no matrix product: those are PyTorch's own, and ulpsum does not make them exact.
"""

import os
import zlib
from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.distributed as dist
import ulpsum
import ulpsum.torch

USERS, ITEMS, WIDTH, RATINGS, STEPS = 50, 40, 8, 20_000, 20


class Sums(NamedTuple):
    look_up: Callable[..., torch.Tensor]  # its gradient is a scatter-add
    mean: Callable[..., torch.Tensor]
    vecdot: Callable[..., torch.Tensor]
    norm: Callable[..., torch.Tensor]
    all_reduce: Callable[..., object]


STOCK = Sums(
    torch.index_select, torch.mean, torch.linalg.vecdot, torch.nn.utils.get_total_norm, dist.all_reduce
)
EXACT = Sums(ulpsum.torch.index_select, ulpsum.mean, ulpsum.vecdot, ulpsum.norm, ulpsum.torch.all_reduce)


def checksum(*tensors: torch.Tensor) -> str:
    return f"{zlib.crc32(repr([x.tolist() for x in tensors]).encode()):08x}"


def train(sums: Sums, run: int, device: str) -> str:
    torch.manual_seed(0)
    tables = [torch.randn(count, WIDTH).to(device).requires_grad_() for count in (USERS, ITEMS)]
    users, items = (torch.randint(count, (RATINGS,)).to(device) for count in (USERS, ITEMS))
    ratings = (users % 5 + items % 3).float()

    torch.manual_seed(run)
    ranks = dist.get_world_size()
    share = torch.arange((dist.get_rank() + run) % ranks, RATINGS, ranks)
    mine = share[torch.randperm(len(share))].to(device)
    for _ in range(STEPS):
        rows = [sums.look_up(table, 0, ids[mine]) for table, ids in zip(tables, (users, items), strict=True)]
        loss = sums.mean((sums.vecdot(*rows) - ratings[mine]).square()) / ranks
        gradients = list(torch.autograd.grad(loss, tables))
        for gradient in gradients:
            sums.all_reduce(gradient)
        norm = sums.norm(gradients)
        for table, gradient in zip(tables, gradients, strict=True):
            table.detach().sub_(gradient / norm.clamp(min=1))
    return f"gradient {checksum(*gradients)}  norm {float(norm).hex()}  weights {checksum(*tables)}"


if __name__ == "__main__":
    has_gpus = ulpsum.has_cuda and torch.cuda.device_count() >= int(os.environ["LOCAL_WORLD_SIZE"])
    device = f"cuda:{os.environ['LOCAL_RANK']}" if has_gpus else "cpu"
    dist.init_process_group("nccl" if has_gpus else "gloo")
    for name, sums in (("stock", STOCK), ("exact", EXACT)):
        for run in range(3):
            outcome = train(sums, run, device)
            if dist.get_rank() == 0:
                print(name, outcome)
    dist.destroy_process_group()
