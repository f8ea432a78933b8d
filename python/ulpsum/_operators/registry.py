"""Registers each operator with PyTorch's dispatcher, its tracers, autograd and vmap.

Every operator takes a tensor first, and one or more of its dimensions second.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from .._core import STATISTICS
from . import derivatives, kernels, slopes

_LIBRARY = torch.library.Library("ulpsum", "DEF")
_KEYS = "keys"
_is_transforming = torch._C._are_functorch_transforms_active


def _saved_call(context: Any, saved: Sequence[Tensor]) -> tuple[list[Any], Tensor]:
    tensors = iter(saved)
    return [next(tensors) if given is Tensor else given for given in context.arguments], next(tensors)


def _blank(x: Tensor) -> Tensor:
    """Stands in for a tensor whose values are not needed, so that it may be changed or freed."""
    return x.new_empty_strided(x.shape, [0] * x.ndim)


def _autograd_kernel(name: str, operator: Any, rule: Any) -> Callable[..., Tensor]:
    """torch.library.register_autograd gives no forward mode, and does not work under torch.func."""

    def below_autograd(*given: Any) -> Tensor:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*given)

    class Function(_SingleLevelFunction):  # type: ignore[misc]
        @staticmethod
        def forward(*given: Any) -> Tensor:
            if not _is_transforming():
                return below_autograd(*given)
            # A Function turns recording off, which would hide its work from the transforms around this one.
            with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
                return below_autograd(*given)

        @staticmethod
        def setup_context(context: Any, inputs: Sequence[Any], output: Tensor) -> None:
            tensors = {place: given for place, given in enumerate(inputs) if isinstance(given, Tensor)}
            tensors[derivatives.THE_RESULT] = output
            read = rule.reads(name, inputs)
            context.arguments = [Tensor if isinstance(given, Tensor) else given for given in inputs]
            context.save_for_backward(*(x if place in read else _blank(x) for place, x in tensors.items()))
            context.save_for_forward(*tensors.values())
            context.set_materialize_grads(False)

        @staticmethod
        def backward(context: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
            slopes = rule(name, *_saved_call(context, context.saved_tensors))
            wanted = [needs and gradient is not None for needs in context.needs_input_grad]
            return tuple(
                slopes.pull(gradient, place) if needs else None for place, needs in enumerate(wanted)
            )

        @staticmethod
        def jvp(context: Any, *tangents: Tensor | None) -> Tensor:
            with forward_ad._set_fwd_grad_enabled(True):
                primals = [forward_ad.unpack_dual(x, level=0).primal for x in context.saved_tensors]
                given, result = _saved_call(context, primals)
                slopes = rule(name, given, result)
                parts = [slopes.push(t, place) for place, t in enumerate(tangents) if t is not None]
                return functools.reduce(torch.add, parts).to(result.dtype)

    Function.__name__ = f"ulpsum_{name}"

    def kernel(*given: Any) -> Tensor:
        if _is_transforming():
            with enable_single_level_autograd_function():
                return Function.apply(*given)
        needs_gradient = torch.is_grad_enabled() and torch._C._any_requires_grad(*given)
        return (Function.apply if needs_gradient or forward_ad._current_level >= 0 else below_autograd)(
            *given
        )

    return kernel


def _one_by_one(operator: Any, size: int, batch_dims: Sequence[int | None], given: Sequence[Any]) -> Tensor:
    def sample(index: int) -> list[Any]:
        return [
            a.select(d, index) if isinstance(d, int) else a for a, d in zip(given, batch_dims, strict=True)
        ]

    results = [operator(*sample(index)) for index in range(size)]
    with torch.autocast(results[0].device.type, enabled=False):
        return torch.stack(results)


def _vmap_rule(operator: Any) -> Callable[..., tuple[Tensor, int]]:
    """The batch becomes one more axis, in front, unless each sample has keys of its own."""
    names = [argument.name for argument in operator._schema.arguments]

    def rule(info: Any, batch_dims: Sequence[Any], *given: Any) -> tuple[Tensor, int]:
        arguments, arrays = list(given), {}
        for place, (argument, dim) in enumerate(zip(given, batch_dims, strict=True)):
            if names[place] == _KEYS and dim is not None:
                return _one_by_one(operator, info.batch_size, batch_dims, given), 0
            if names[place] != _KEYS and isinstance(argument, Tensor):
                arrays[place] = argument[None] if dim is None else argument.movedim(dim, 0)
        ndim = max(array.ndim for array in arrays.values())
        for place, array in arrays.items():
            arguments[place] = array[(slice(None), *[None] * (ndim - array.ndim))]
        if len(arguments[0]) != info.batch_size:
            arguments[0] = torch.ops.ulpsum.repeat(arguments[0], [0], [info.batch_size])
        dims = given[1]
        arguments[1] = dims + (dims >= 0) if isinstance(dims, int) else [dim + (dim >= 0) for dim in dims]
        return operator(*arguments), 0

    return rule


def _register(name: str, schema: str, kernel: Any, fake: Any, rule: Any) -> None:
    _LIBRARY.define(name + schema, tags=[torch.Tag.pt2_compliant_tag])
    operator = getattr(torch.ops.ulpsum, name).default
    _LIBRARY.impl(name, kernel, "CompositeExplicitAutograd")
    _LIBRARY.impl(name, _autograd_kernel(name, operator, rule), "Autograd")
    torch.library.register_fake(operator, fake, lib=_LIBRARY)
    torch.library.register_vmap(operator, _vmap_rule(operator), lib=_LIBRARY)


for _name in STATISTICS:
    _register(
        _name,
        kernels.STATISTIC_SCHEMA,
        functools.partial(kernels.statistic, _name),
        kernels.fake_statistic,
        slopes.Statistic,
    )
_register(
    "cumsum",
    "(Tensor x, int dim, ScalarType dtype) -> Tensor",
    kernels.cumsum,
    kernels.fake_cumsum,
    derivatives.Cumsum,
)
_register(
    "index_add",
    "(Tensor x, int dim, Tensor keys, Tensor values) -> Tensor",
    kernels.index_add,
    kernels.fake_index_add,
    derivatives.IndexAdd,
)
_register(
    "index_select",
    "(Tensor x, int dim, Tensor keys) -> Tensor",
    kernels.index_select,
    kernels.index_select,
    derivatives.IndexSelect,
)
_register(
    "repeat",
    "(Tensor x, int[] dims, SymInt[] lengths) -> Tensor",
    kernels.repeat,
    kernels.repeat,
    derivatives.Repeat,
)
