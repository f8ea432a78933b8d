"""Sends a request to the code for its kind of array.

The modules for PyTorch, Dask and xarray import those, and so are loaded only when one of their arrays comes.
"""

import sys
from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

from . import _shortcuts
from ._arrays.library import Library, NeedsOperatorError
from ._arrays.lookup import LIBRARIES, library_of
from ._arrays.numpy import NumPy
from ._core import STATISTICS
from ._reduce import reduce
from ._request import Request, details_of, make_request

_BARE_DETAILS = {name: None if name == "sum" else details_of(name) for name in STATISTICS}


def is_tensor(x: Any) -> bool:
    return (
        hasattr(x, "requires_grad") and "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)
    )


def are_tensors(x: Any) -> bool:
    return isinstance(x, (list, tuple)) and all(is_tensor(item) and item.is_floating_point() for item in x)


def eager_library(x: Any) -> Library | None:
    """None while torch.compile reads this code, which must then meet nothing but Python and operators."""
    is_tensor_like = hasattr(x, "requires_grad") and "torch" in sys.modules  # is_tensor() takes longer
    if is_tensor_like and sys.modules["torch"].compiler.is_dynamo_compiling():
        return None
    return LIBRARIES.get(type(x)) or library_of(x)


def _has_lazy_terms(request: Request) -> bool:
    return any(library_of(array).is_lazy for array in (request.weights, request.where) if array is not None)


def evaluate(x: Any, request: Request) -> Any:
    library = eager_library(x)
    if library is not None:
        if library.has_labels:
            from ._xarray import reduce_labelled

            return reduce_labelled(x, request)
        if library.is_lazy or (
            "dask" in sys.modules and isinstance(library, NumPy) and _has_lazy_terms(request)
        ):
            from ._dask import reduce_lazily

            return reduce_lazily(x, request)
        try:
            return reduce(x, request)
        except NeedsOperatorError:
            if not is_tensor(x) and not are_tensors(x):
                raise
    elif not is_tensor(x):  # torch.compile passes NumPy's arrays off as tensors
        return sys.modules["torch"].compiler.disable(evaluate)(x, request)
    from ._operators.calls import reduce_by_operator

    return reduce_by_operator(x, request)


def statistic(name: str, x: Any, axis: Any, dtype: Any, options: Mapping[str, Any]) -> Any:
    library = eager_library(x)
    if library is not None:
        is_bare = axis is None and dtype is None and not options
        result = library.quick(x, _BARE_DETAILS[name]) if is_bare else None
        if result is None:
            result = _shortcuts.statistic(library, name, x, axis, dtype, options)
        if result is not None:
            return result
    if library is not None and not library.is_simple and isinstance(x, (Iterator, ValuesView)):
        x = list(x)  # it may be read twice
    return evaluate(x, make_request(name, axis, dtype, options))
