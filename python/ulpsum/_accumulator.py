"""The exact running sum."""

import array
from collections.abc import Iterable
from typing import Any, Self

from . import _core
from ._lookup import library_of
from ._types import CODES


class Accumulator:
    """An exact running sum of arrays of any types. Any order of adding and merging gives the same bits.

    Threads may share one. It pickles, and its vector adds across processes: see export().
    """

    def __init__(self, values: Any = None) -> None:
        self._state = bytearray(_core.ACCUMULATOR_BYTES)
        if values is not None:
            self.add(values)

    def add(self, values: Any) -> Self:
        """Adds a number, or all the values of an array. For one on a GPU, this waits for its stream."""
        view = library_of(values).view(values)
        part = bytearray(_core.ACCUMULATOR_BYTES)
        _core.reduce(_core.ADD, view[0], None, 0, 0, 0, part)
        _core.merge(self._state, part)
        return self

    def merge(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            raise TypeError(f"merge takes an Accumulator; add() takes a {type(other).__name__}")
        _core.merge(self._state, other._state)
        return self

    def __add__(self, other: "Accumulator") -> "Accumulator":
        return Accumulator().merge(self).merge(other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Accumulator) and self.export() == other.export()

    @property
    def count(self) -> int:
        return _core.rounded(self._state, _core.F64)[2]

    def sum(self, dtype: Any = "float64") -> float:
        return _core.rounded(self._state, CODES[dtype])[0]

    def mean(self, dtype: Any = "float64") -> float:
        return _core.rounded(self._state, CODES[dtype])[1]

    def export(self) -> "array.array[int]":
        """75 int64 values. Adding up to 2**30 such vectors, element by element, merges their sums."""
        return array.array("q", _core.to_vector(self._state))

    @classmethod
    def from_vector(cls, vector: Iterable[int]) -> Self:
        """The accumulator for an exported vector, or for a sum of them. Refuses a malformed one."""
        words = array.array("q", vector.tolist() if hasattr(vector, "tolist") else list(vector))
        if len(words) != _core.VECTOR_LENGTH:
            raise ValueError(f"an exported vector has {_core.VECTOR_LENGTH} values, not {len(words)}")
        total = cls()
        total._state = _core.from_vector(bytearray(words))
        return total

    # A pickle holds the versioned vector, under public names, so later releases can read it.
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_vector, (self.export().tolist(),)

    def __repr__(self) -> str:
        return f"<ulpsum.Accumulator of {self.count} values, sum {self.sum()!r}>"


Accumulator.__module__ = "ulpsum"
