"""PyTorch's tensors, on the CPU or a GPU."""

import sys
from typing import Any

from . import _core
from ._library import ALL_AXES, Library, Shape, View
from ._types import BYTES, CODES, NAMES, result_type


class Torch(Library):
    def __init__(self) -> None:
        torch: Any = sys.modules["torch"]
        self.torch = torch
        self.dtypes = {code: getattr(torch, name) for code, name in NAMES.items()}
        self.codes = {} if torch.version.hip else {dtype: code for code, dtype in self.dtypes.items()}
        self.scalars: dict[tuple[int, int], Any] = {}
        # The public way builds a Stream object, which takes longer than a small sum.
        self.stream_of = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
        )

    def _quick_operand(self, x: Any) -> Any:
        """None unless x is an ordinary contiguous tensor."""
        code = self.codes.get(x.dtype)
        if not code or x.requires_grad or x.is_nested or x.layout is not self.torch.strided:
            return None
        if x.is_neg() or not x.is_contiguous():
            return None
        if x.is_cuda:
            gpu = x.get_device()
            return x.data_ptr(), code, (x.numel(),), None, 0, gpu, self.stream_of(gpu)
        return (x.data_ptr(), code, (x.numel(),), None, 0, -1, 0) if x.is_cpu else None

    def _quick_result(self, operation: int, x: Any, operand: Any, other: Any) -> Any:
        key = _, code = operand[5], operand[1]
        if key not in self.scalars:
            self.scalars[key] = self.torch.empty(
                (), dtype=self.dtypes[result_type(None, code)], device=x.device
            )
        out = self.torch.empty_like(self.scalars[key])  # the quickest way to a new one
        _core.reduce(operation, operand, other, ALL_AXES, 0, 0, out.data_ptr())
        return out

    def quick_sum(self, x: Any) -> Any:
        operand = self._quick_operand(x)
        return operand and self._quick_result(_core.SUM, x, operand, None)

    def quick_dot(self, x: Any, y: Any) -> Any:
        a, b = self._quick_operand(x), self._quick_operand(y)
        alike = a and b and a[1:] == b[1:] and x.ndim == y.ndim == 1
        return self._quick_result(_core.DOT, x, a, b) if alike else None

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
