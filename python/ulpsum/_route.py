"""Sends a request to the code for its kind of array.

The modules for PyTorch, Dask and xarray import those, and so are loaded only when one of their arrays comes.
"""

import functools
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._arrays.library import Details, NeedsOperatorError, Shape
from ._arrays.lookup import LIBRARIES, library_of
from ._core import REDUCE
from ._reduce import hashable_axis, reduce, reduced
from ._request import Request, details_of, make_request
from ._types import result_type


def is_tensor(x: Any) -> bool:
    return (
        hasattr(x, "requires_grad") and "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)
    )


def is_compiling() -> bool:
    """Whether torch.compile is reading this code. It must then meet nothing but Python and operators.

    Callers first look for an attribute of tensors, which spares other arrays the call.
    """
    return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def evaluate(x: Any, request: Request) -> Any:
    if not (hasattr(x, "requires_grad") and is_compiling()):
        library = LIBRARIES.get(type(x)) or library_of(x)
        if library.is_lazy:
            from ._dask import reduce_lazily

            return reduce_lazily(x, request)
        if library.has_labels:
            from ._xarray import reduce_labelled

            return reduce_labelled(x, request)
        try:
            return reduce(x, request)
        except NeedsOperatorError:
            if not is_tensor(x):
                raise
    from ._operators.calls import reduce_by_operator

    return reduce_by_operator(x, request)


class _Plan(NamedTuple):
    details: Details
    axes: int
    shape: Shape
    code: int


@functools.lru_cache(256, typed=True)
def _plan(name: str, shape: Shape, code: int, axis: Any, dtype: Any, /, **options: Any) -> _Plan:
    request = make_request(name, axis, dtype, options)
    if hasattr(request.axis, "requires_grad"):
        raise TypeError("a tensor may change, and so is not remembered")
    axes, kept = reduced(shape, hashable_axis(request.axis), request.keepdims)
    return _Plan(details_of(name, request.skipna, request.ddof), axes, kept, result_type(dtype, code))


@functools.lru_cache(256)
def _details_of_whole(name: str, **options: Any) -> Details:
    request = make_request(name, None, None, options)
    return details_of(name, request.skipna, request.ddof)


_OF_WHOLE = frozenset({"skipna", "ddof", "correction"})
_WITHOUT_ARRAYS = _OF_WHOLE | {"keepdims", "keepdim", "dim"}


def statistic(name: str, x: Any, axis: Any, dtype: Any, options: Mapping[str, Any]) -> Any:
    """A call with no other array is the commonest. Its checks are remembered, which halves its time."""
    if not (hasattr(x, "requires_grad") and is_compiling()):
        library = LIBRARIES.get(type(x)) or library_of(x)
        if axis is None and dtype is None and (not options or _OF_WHOLE.issuperset(options)):
            result = library.quick(
                x, _details_of_whole(name, **options) if options or name != "sum" else None
            )
            if result is not None:
                return result
        if library.is_simple and _WITHOUT_ARRAYS.issuperset(options):
            try:
                view = library.view(x)
                details, axes, shape, code = _plan(name, view.shape, view.code, axis, dtype, **options)
            except (NeedsOperatorError, TypeError):  # complex values, or a list of axes
                pass
            else:
                return library.compute(REDUCE, view, details, axes, 0, shape, code)
    return evaluate(x, make_request(name, axis, dtype, options))
