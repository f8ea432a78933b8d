"""Keeps the caller's rounding, flush and trap modes away from conversions and reports."""

import contextlib
from collections.abc import Iterator

from . import _core


class DefaultModes:
    """A context in which this thread has the default floating-point environment."""

    def __enter__(self) -> None:
        self.saved = _core.enter_default_modes()

    def __exit__(self, *exception: object) -> None:
        _core.restore_modes(self.saved)

    @contextlib.contextmanager
    def set_aside(self) -> Iterator[None]:
        """Gives the caller's modes back for a while."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()
