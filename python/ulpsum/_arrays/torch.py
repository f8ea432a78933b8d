"""PyTorch's tensors, on the CPU or a GPU."""

import sys
from collections.abc import Callable
from typing import Any

from .. import _core
from .._modes import DefaultModes
from .._types import CODES, NAMES, result_type
from .library import (
    ALL_AXES,
    ON_CPU,
    Details,
    Library,
    NeedsOperatorError,
    Operand,
    Shape,
    View,
    need_bool,
    need_integers,
    new_details,
    new_operand,
    new_view,
)


class Torch(Library):
    def __init__(self, kind: Any) -> None:
        torch: Any = sys.modules["torch"]
        self.torch = torch
        self.strided, self.empty_like = torch.strided, torch.empty_like  # slow to look up
        self.dtypes = {code: getattr(torch, name) for code, name in NAMES.items()}
        self.is_plain = kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__
        is_quick = self.is_plain and not torch.version.hip
        self.codes = {dtype: code for code, dtype in self.dtypes.items()} if is_quick else {}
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
        if self._is_tracing() or x.is_meta:
            raise NeedsOperatorError("this cannot run under tracing, or on fake tensors: call it outside")
        if not self.is_plain:
            raise TypeError(f"a {type(x).__name__} does not keep its values as a plain tensor does: pass one")
        if self.is_transforming():
            raise NeedsOperatorError("this cannot run under vmap, grad or jvp: call it outside the transform")
        keys = self.torch._C.DispatchKey
        is_in_operator = self.torch._C._dispatch_tls_is_dispatch_key_excluded(keys.AutogradFunctionality)
        if not is_in_operator and self.forward_ad.unpack_dual(x).tangent is not None:
            raise NeedsOperatorError("this would drop the tensor's forward-mode tangent: pass x.detach()")

    def _quick_operand(self, x: Any) -> Operand | None:
        """None unless x is an ordinary contiguous tensor."""
        code = self.codes.get(x.dtype)
        if not code or x.requires_grad or x.is_nested or x.layout is not self.strided:
            return None
        if self._may_be_watched() or x.is_neg() or not x.is_contiguous():
            return None
        address = x.data_ptr()
        if x.is_cpu:
            return new_operand((address, code, (x.numel(),), None, 1, ON_CPU, 0))
        gpu = x.get_device()
        return (
            new_operand((address, code, (x.numel(),), None, 1, gpu, self.stream_of(gpu)))
            if x.is_cuda
            else None
        )

    def _quick_result(self, x: Any, operand: Operand, details: Any) -> Any:
        model = self.scalars.get(key := (operand.gpu, operand.code))
        if model is None:
            model = self.scalars[key] = self.torch.empty(
                (), dtype=self.dtypes[result_type(None, operand.code)], device=x.device
            )
        out = self.empty_like(model)  # the quickest way to a new one
        _core.reduce(_core.REDUCE if details else _core.SUM, operand, details, ALL_AXES, 0, 0, out.data_ptr())
        return out

    def quick(self, x: Any, details: Details | None) -> Any:
        operand = self._quick_operand(x)
        return operand and self._quick_result(x, operand, details)

    def quick_dot(self, x: Any, y: Any) -> Any:
        a, b = self._quick_operand(x), self._quick_operand(y)
        if a and b and a.code == b.code and a.gpu == b.gpu and a.shape == b.shape and x.ndim == y.ndim == 1:
            return self._quick_result(x, a, new_details((0, False, 0, b, 0, None, 0, None, None)))
        return None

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
        memory = like.array.new_empty(size, dtype=self.torch.uint8)
        return memory.data_ptr(), memory

    def update(self, out: Any, inputs: list[View], write: Callable[[Any], object]) -> None:
        storage = out.untyped_storage().data_ptr()
        tensors = [view.array for view in inputs if isinstance(view.array, self.torch.Tensor)]
        overlaps = any(x.untyped_storage().data_ptr() == storage for x in tensors)
        if out.is_contiguous() and not out.is_neg() and not overlaps:
            write(out.data_ptr())
            self.torch.autograd.graph.increment_version(out)
        else:
            copy = out.resolve_neg().clone(memory_format=self.torch.contiguous_format)
            write(copy.data_ptr())
            out.copy_(copy)

    def refuse_followed(self, x: Any) -> None:
        if self._may_be_watched() or not self.is_plain:
            self._refuse_watchers(x)
        if x.requires_grad and self.torch.is_grad_enabled():
            raise NeedsOperatorError(
                "a tensor needs a gradient, and this call has none: give a reduction only tensors, "
                "or pass x.detach()"
            )

    def _view_as(self, x: Any, code: int) -> View:
        self.refuse_followed(x)
        if x.layout is not self.strided or x.is_nested:
            raise TypeError("ulpsum takes dense tensors, not sparse or nested ones")
        if x.is_neg():
            x = x.resolve_neg()
        gpu, stream = ON_CPU, 0
        if x.is_cuda and not self.torch.version.hip:
            gpu = x.get_device()
            stream = self.stream_of(gpu)
        elif not x.is_cpu:
            self._refuse_watchers(x)
            raise TypeError(f"ulpsum runs on CPUs and NVIDIA GPUs, not on {x.device}")
        shape = x.shape
        operand = new_operand((x.data_ptr(), code, shape, x.stride(), x.element_size(), gpu, stream))
        return new_view((operand, code, shape, x, None))

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def scalar(self, value: float, code: int, like: View) -> Any:
        with DefaultModes():
            return like.array.new_tensor(value, dtype=self.dtypes[code])

    def compute(
        self, operation: int, x: View, details: Any, axes: int, method: int, shape: Shape, code: int
    ) -> Any:
        out = (
            x.array.new_empty(shape) if code == x.code else x.array.new_empty(shape, dtype=self.dtypes[code])
        )
        _core.reduce(operation, x.operand, details, axes, method, code, out.data_ptr())
        return out
