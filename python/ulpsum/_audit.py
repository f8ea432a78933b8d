"""audit, for a Python function."""

import contextlib
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._arrays.convert import is_from
from ._arrays.numpy import DTYPES
from ._modes import DefaultModes
from ._report import Report
from ._types import CODES, NAMES

PATIENCE_SECONDS = 30
# Makes an array of a range of the values in a buffer. The rest lie around it in memory, where possible.
Maker = Callable[[bytearray, slice], Any]


@dataclass(frozen=True)
class Audit(Report):
    ok: bool
    findings: list[str]
    failing_length: int | None  # the shortest found
    report: str = field(repr=False)


def _torch_maker(like: Any, code: int) -> Maker:
    torch: Any = sys.modules["torch"]
    dtype = getattr(torch, NAMES[code])
    return lambda raw, part: torch.frombuffer(raw, dtype=dtype).clone().to(like.device)[part]


def _maker(like: Any, code: int) -> Maker:
    if is_from(type(like), "torch", "Tensor"):
        return _torch_maker(like, code)
    import numpy

    dtype = DTYPES[code]
    if like is None or isinstance(like, numpy.ndarray):
        return lambda raw, part: numpy.frombuffer(raw, dtype)[part]
    if is_from(type(like), "cupy", "ndarray"):

        def to_cupy(raw: bytearray, part: slice) -> Any:
            with like.device:
                return sys.modules["cupy"].asarray(numpy.frombuffer(raw, dtype))[part]

        return to_cupy
    if not is_from(type(like), "jax", "Array"):
        raise TypeError(f"like must be an array of NumPy, PyTorch, CuPy or JAX, not a {type(like).__name__}")
    jax: Any = sys.modules["jax"]
    if jax.dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(f"JAX would round {dtype} values: set jax_enable_x64")
    return lambda raw, part: jax.device_put(numpy.frombuffer(raw, dtype)[part], next(iter(like.devices())))


class _Hang(BaseException):
    """Not an Exception, so that the function does not catch it by accident."""


def _raise_hang(*_: object) -> None:
    raise _Hang


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Only the main thread has signals, and the program may be using this one."""
    if threading.current_thread() is not threading.main_thread() or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    handler = signal.signal(signal.SIGALRM, _raise_hang)
    signal.setitimer(signal.ITIMER_REAL, PATIENCE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)


def audit(f: Callable[[Any], Any], dtype: Any = "float32", like: Any = None) -> Audit:
    """Tests a function that maps a 1-D array to its sum: is it right, and how does it add?

    `like` is an array of the library and on the device that f takes. Without it, f gets NumPy's arrays.
    """
    if not callable(f):
        raise TypeError(f"audit takes a function, not a {type(f).__name__}")
    code = CODES[dtype]
    make, modes = _maker(like, code), DefaultModes()

    def call(raw: bytearray, first: int, end: int) -> float | str:
        try:
            x = make(raw, slice(first, end))
            with _time_limit(), modes.set_aside():
                result = f(x)
                return float(result.item() if hasattr(result, "item") else result)
        except _Hang:
            return f"it hangs, or takes over {PATIENCE_SECONDS} seconds"
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    with modes, warnings.catch_warnings(action="ignore"):  # such as NumPy's about inf - inf
        return Audit(*_core.audit(call, (code, getattr(f, "__name__", "The function"))))
