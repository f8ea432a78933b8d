"""PyTorch's tensors, on the CPU or a GPU."""

import sys
from collections.abc import Callable
from typing import Any

from . import _core
from ._library import ALL_AXES, Details, Library, Shape, View, need_bool, need_integers
from ._modes import DefaultModes
from ._types import CODES, NAMES, result_type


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
        self.forward_ad = torch.autograd.forward_ad
        # PyTorch has no public way to ask any of these.
        self.dispatch_modes = torch._C._len_torch_dispatch_stack
        self.function_modes = torch._C._is_torch_function_mode_enabled
        self.is_jit_tracing = getattr(torch._C, "_is_tracing", bool)  # torch.jit is on its way out
        self.is_transforming = torch._C._are_functorch_transforms_active

    def _may_be_watched(self) -> Any:
        """False in ordinary eager code, and quick to say so."""
        return (
            self.dispatch_modes()
            or self.function_modes()
            or self.is_jit_tracing()
            or self.is_transforming()
            or self.forward_ad._current_level >= 0
        )

    def _is_tracing(self) -> bool:
        """Whether a tracer or a fake mode is on. Modes that only look on, or set a device, do no harm."""
        keys = self.torch._C._TorchDispatchModeKey.__members__.values()
        return bool(
            self.is_jit_tracing()
            or any(self.torch._C._get_dispatch_mode(key) is not None for key in keys)
            or self.torch._ops._len_torch_dispatch_stack_pre_dispatch()
        )

    def _refuse_watchers(self, x: Any) -> None:
        """ulpsum writes its results behind PyTorch's back, so a trace or a tangent would miss them."""
        if self._is_tracing():
            raise RuntimeError(
                "ulpsum cannot run under tracing or fake tensors: call it outside the traced function"
            )
        if self.is_transforming():
            raise RuntimeError("ulpsum cannot run under vmap, grad or jvp: call it outside the transform")
        if self.forward_ad.unpack_dual(x).tangent is not None:
            raise ValueError("ulpsum would drop this tensor's forward-mode tangent: pass x.detach()")

    def _quick_operand(self, x: Any) -> Any:
        """None unless x is an ordinary contiguous tensor."""
        code = self.codes.get(x.dtype)
        if not code or x.requires_grad or x.is_nested or x.layout is not self.torch.strided:
            return None
        if x.is_neg() or not x.is_contiguous() or self._may_be_watched():
            return None
        if x.is_cuda:
            gpu = x.get_device()
            return x.data_ptr(), code, (x.numel(),), None, 0, gpu, self.stream_of(gpu)
        return (x.data_ptr(), code, (x.numel(),), None, 0, -1, 0) if x.is_cpu else None

    def _quick_result(self, x: Any, operand: Any, details: Any) -> Any:
        key = _, code = operand[5], operand[1]
        if key not in self.scalars:
            self.scalars[key] = self.torch.empty(
                (), dtype=self.dtypes[result_type(None, code)], device=x.device
            )
        out = self.torch.empty_like(self.scalars[key])  # the quickest way to a new one
        _core.reduce(_core.REDUCE if details else _core.SUM, operand, details, ALL_AXES, 0, 0, out.data_ptr())
        return out

    def quick(self, x: Any, details: Details | None) -> Any:
        operand = self._quick_operand(x)
        return operand and self._quick_result(x, operand, details)

    def quick_dot(self, x: Any, y: Any) -> Any:
        a, b = self._quick_operand(x), self._quick_operand(y)
        alike = a and b and a[1:] == b[1:] and x.ndim == y.ndim == 1
        return self._quick_result(x, a, Details(0, weights=b)) if alike else None

    def view(self, x: Any) -> View:
        return self._view_as(x, CODES[x.dtype])

    def mask_view(self, x: Any) -> View:
        need_bool(x.dtype is self.torch.bool, x.dtype)
        return self._view_as(x, 0)

    def key_view(self, x: Any) -> View:
        need_integers(not (x.is_floating_point() or x.is_complex() or x.dtype is self.torch.bool), x.dtype)
        keys = (x if x.dtype is self.torch.int32 else x.long()).contiguous()
        return self._view_as(keys, keys.element_size())

    def allocate(self, like: View, size: int) -> tuple[int, Any]:
        memory = like[3].new_empty(size, dtype=self.torch.uint8)
        return memory.data_ptr(), memory

    def update(self, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
        storage = out.untyped_storage().data_ptr()
        tensors = [view[3] for view in inputs if isinstance(view[3], self.torch.Tensor)]
        overlaps = any(x.untyped_storage().data_ptr() == storage for x in tensors)
        if out.is_contiguous() and not out.is_neg() and not overlaps:
            write(out.data_ptr())
            self.torch.autograd.graph.increment_version(out)
        else:
            copy = out.resolve_neg().clone(memory_format=self.torch.contiguous_format)
            write(copy.data_ptr())
            out.copy_(copy)

    def _view_as(self, x: Any, code: int) -> View:
        if self._may_be_watched():
            self._refuse_watchers(x)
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
        return (x.data_ptr(), code, shape, x.stride(), x.element_size(), gpu, stream), code, shape, x

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes():
            return like[3].new_tensor(value, dtype=self.dtypes[code])

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = x[3].new_empty(shape) if code == x[1] else x[3].new_empty(shape, dtype=self.dtypes[code])
        _core.reduce(operation, x[0], details, axes, method, code, out.data_ptr())
        return out
