"""The norm of several arrays together, as gradient clipping needs."""

import functools
import sys
from collections.abc import Sequence
from typing import Any

from ._accumulator import Accumulator
from ._arrays.library import NeedsOperatorError
from ._request import PLAIN_SUM, Request
from ._route import are_tensors, eager_library, evaluate
from ._terms import gather
from ._types import NAMES, common_type, result_type

# Up to so many bytes on a GPU, one call on a copy is quicker than waiting for each tensor.
MOST_JOINED_BYTES = 1 << 28


def _one_by_one(arrays: Sequence[Any], request: Request) -> Any:
    terms = [gather(x, PLAIN_SUM, None, None) for x in arrays]
    code = result_type(request.dtype, functools.reduce(common_type, (each.code for each in terms)))
    total = Accumulator(squares=True)
    for x in arrays:
        total.add(x, skipna=request.skipna)
    return terms[0].library.scalar(total.norm(NAMES[code]), code, terms[0].values)


def _suits_joining(tensors: Sequence[Any]) -> bool:
    """A CUDA graph cannot wait at all."""
    if not all(x.is_cuda and x.device == tensors[0].device for x in tensors):
        return False
    is_small = sum(x.nbytes for x in tensors) <= MOST_JOINED_BYTES
    return is_small or bool(sys.modules["torch"].cuda.is_current_stream_capturing())


def norm_of_all(arrays: Sequence[Any], request: Request) -> Any:
    are_floats = are_tensors(arrays)
    if not (are_floats and (eager_library(arrays[0]) is None or _suits_joining(arrays))):
        try:
            return _one_by_one(arrays, request)
        except NeedsOperatorError:
            if not are_floats:
                raise
    torch = sys.modules["torch"]
    with torch.autocast(arrays[0].device.type, enabled=False):
        joined = torch.cat([x.reshape(-1) for x in arrays])
    return evaluate(joined, request)
