"""Correctly rounded sums, statistics and dot products, with the same bits on every CPU and GPU.

Takes NumPy, PyTorch and CuPy arrays, any other DLPack array or buffer, and lists.
"""

from . import _core, testing
from ._accumulator import Accumulator
from ._audit import Audit, audit
from ._diff import Comparison, diff
from ._explain import Explanation, Judgement, explain
from ._reduce import METHODS
from ._statistics import dot, mean, nanmean, nanstd, nansum, nanvar, norm, std, sum, var, vecdot

__version__: str = _core.VERSION
has_cuda: bool = bool(_core.HAS_CUDA)

__all__ = [
    "METHODS",
    "Accumulator",
    "Audit",
    "Comparison",
    "Explanation",
    "Judgement",
    "audit",
    "diff",
    "dot",
    "explain",
    "has_cuda",
    "mean",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "std",
    "sum",
    "testing",
    "var",
    "vecdot",
]
