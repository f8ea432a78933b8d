"""Run by test_python_distributed.py, once for each rank: torch_ranks.py RANK RANKS FILE BACKEND DEVICE."""

import copy
import os
import sys

import torch
import torch.distributed as dist
import ulpsum

rank, ranks, device = int(sys.argv[1]), int(sys.argv[2]), sys.argv[5]
dist.init_process_group(sys.argv[4], init_method=f"file://{sys.argv[3]}", rank=rank, world_size=ranks)
torch.manual_seed(1)

for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
    for shape in ((), (0,), (2,), (101, 7)):
        rows = (torch.randn(ranks, *shape) * 2.0 ** torch.randint(-9, 9, (ranks, *shape))).to(device, dtype)
        mine = rows[rank].clone().t()
        ulpsum.torch.all_reduce(mine)
        assert torch.equal(mine.t(), ulpsum.sum(rows, 0, dtype))

micro_batches = (torch.randn(5, 33, 3) * 2.0 ** torch.randint(-60, 60, (5, 33, 3))).to(device)
micro_batches[:4, 0, 0], micro_batches[4, 0, 0] = torch.tensor([1e8, 1, -1e8, 1]), 0
total = ulpsum.Accumulator(micro_batches[rank::ranks], axis=0)
ulpsum.torch.all_reduce(total)
assert total == ulpsum.Accumulator(micro_batches, axis=0)
assert torch.equal(total.mean(torch.float32), ulpsum.mean(micro_batches, 0))
assert total.sum()[0, 0] == 2

model, inputs = torch.nn.Linear(9, 4).to(device), torch.randn(ranks, 6, 9).to(device)
gradients = [torch.autograd.grad(model(x).square().sum(), model.weight)[0] for x in inputs]
shared = torch.nn.parallel.DistributedDataParallel(copy.deepcopy(model))
shared.register_comm_hook(None, ulpsum.torch.ddp_hook)
shared(inputs[rank]).square().sum().backward()
assert torch.equal(shared.module.weight.grad, ulpsum.mean(torch.stack(gradients), 0))

dist.barrier()
dist.destroy_process_group()
os._exit(0)  # DDP keeps gloo's threads alive, and they may abort a Python that is shutting down
