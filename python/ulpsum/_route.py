"""Sends a request to the code for its kind of array.

The modules for PyTorch, Dask and xarray import those, and so are loaded only when one of their arrays comes.
"""

import sys
from collections.abc import Mapping
from typing import Any

from . import _shortcuts
from ._arrays.library import NeedsOperatorError
from ._arrays.lookup import LIBRARIES, library_of
from ._reduce import reduce
from ._request import Request, make_request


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


def statistic(name: str, x: Any, axis: Any, dtype: Any, options: Mapping[str, Any]) -> Any:
    if not (hasattr(x, "requires_grad") and is_compiling()):
        library = LIBRARIES.get(type(x)) or library_of(x)
        is_plain_sum = name == "sum" and axis is None and dtype is None and not options
        result = library.quick(x, None) if is_plain_sum else None
        if result is None:
            result = _shortcuts.statistic(library, name, x, axis, dtype, options)
        if result is not None:
            return result
    return evaluate(x, make_request(name, axis, dtype, options))
