"""An exact sum over torch.distributed. Any number of ranks prints the same bits.

torchrun --nproc-per-node 3 torch_distributed_sum.py
"""

import torch
import torch.distributed as dist
import ulpsum


def exact_sum(x: torch.Tensor) -> float:
    vector = torch.tensor(ulpsum.Accumulator(x).export(), dtype=torch.int64, device=x.device)
    dist.all_reduce(vector)  # an ordinary integer sum
    return float(ulpsum.Accumulator.from_vector(vector).sum())


if __name__ == "__main__":
    dist.init_process_group("gloo")  # or "nccl", with x on a GPU
    share = torch.arange(1 + dist.get_rank(), 1_000_001, dist.get_world_size(), dtype=torch.float64)
    total = exact_sum(1 / share)
    if dist.get_rank() == 0:
        print(repr(total))
    dist.destroy_process_group()
