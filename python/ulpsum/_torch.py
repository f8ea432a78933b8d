"""PyTorch's tensors, on the CPU or a GPU."""

import sys
from typing import Any

from . import _core
from ._library import ALL_AXES, Library, Shape, View
from ._types import BYTES, CODES, NAMES


class Torch(Library):
    def __init__(self) -> None:
        torch: Any = sys.modules["torch"]
        self.torch = torch
        self.dtypes = {code: getattr(torch, name) for code, name in NAMES.items()}
        self.own_sum_types = {} if torch.version.hip else {torch.float32: _core.F32, torch.float64: _core.F64}
        self.scalars: dict[tuple[int, int], Any] = {}
        # The public way builds a Stream object, which takes longer than a small sum.
        self.stream_of = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
        )

    def quick_sum(self, x: Any) -> Any:
        code = self.own_sum_types.get(x.dtype)
        if not code or not x.is_cuda or x.requires_grad or x.is_nested or x.layout is not self.torch.strided:
            return None
        if x.is_neg() or not x.is_contiguous():
            return None
        gpu = x.get_device()
        if (gpu, code) not in self.scalars:
            self.scalars[gpu, code] = self.torch.empty((), dtype=x.dtype, device=x.device)
        out = self.torch.empty_like(self.scalars[gpu, code])  # the quickest way to a new one
        operand = x.data_ptr(), code, (x.numel(),), None, 0, gpu, self.stream_of(gpu)
        _core.reduce(_core.SUM, operand, None, ALL_AXES, 0, 0, out.data_ptr())
        return out

    def view(self, x: Any) -> View:
        code = CODES[x.dtype]
        if x.requires_grad and self.torch.is_grad_enabled():
            raise ValueError("ulpsum has no gradient, and this tensor needs one: pass x.detach()")
        if x.layout is not self.torch.strided or x.is_nested:
            raise TypeError("ulpsum takes dense tensors, not sparse or nested ones")
        if x.is_neg():
            x = x.resolve_neg()
        gpu, stream = -1, 0
        if x.is_cuda and not self.torch.version.hip:
            gpu = x.get_device()
            stream = self.stream_of(gpu)
        elif not x.is_cpu:
            raise TypeError(f"ulpsum runs on CPUs and NVIDIA GPUs, not on {x.device}")
        shape = x.shape
        return (x.data_ptr(), code, shape, x.stride(), BYTES[code], gpu, stream), code, shape, x

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def compute(
        self, operation: int, x: View, y: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = x[3].new_empty(shape) if code == x[1] else x[3].new_empty(shape, dtype=self.dtypes[code])
        _core.reduce(operation, x[0], y, axes, method, code, out.data_ptr())
        return out
