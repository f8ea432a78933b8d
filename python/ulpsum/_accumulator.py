"""The exact running sum."""

import array
from collections.abc import Iterable
from typing import Any, Self

from . import _core
from ._reduce import PLAIN_SUM
from ._terms import checked_ddof, gather
from ._types import CODES


class Accumulator:
    """An exact running sum of arrays of any types. Any order of adding and merging gives the same bits.

    With `squares` it also gives var(), std() and norm(). If every add() has weights, it gives their weighted
    sum() and mean(). Threads may share one. It pickles, and its vector adds across processes: see export().
    """

    def __init__(self, values: Any = None, *, squares: bool = False) -> None:
        self._state = bytearray(_core.MOMENTS_BYTES if squares else _core.ACCUMULATOR_BYTES)
        if values is not None:
            self.add(values)

    def add(self, values: Any, *, where: Any = None, skipna: bool = False, weights: Any = None) -> Self:
        """Adds a number, or the values of an array that count. For one on a GPU, this waits for its stream."""
        terms = gather(values, PLAIN_SUM._replace(skipna=True) if skipna else PLAIN_SUM, where, weights)
        has_products = weights is not None or len(self._state) == _core.MOMENTS_BYTES
        part = bytearray(_core.MOMENTS_BYTES if has_products else _core.ACCUMULATOR_BYTES)
        _core.reduce(
            _core.ADD_MOMENTS if has_products else _core.ADD, terms.values[0], terms.details, 0, 0, 0, part
        )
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

    def _rounded(self, name: str, dtype: Any, ddof: int = 0) -> tuple[float, int]:
        return _core.rounded(self._state, (_core.STATISTICS[name], checked_ddof(ddof), CODES[dtype]))

    @property
    def count(self) -> int:
        return self._rounded("sum", "float64")[1]

    def sum(self, dtype: Any = "float64") -> float:
        return self._rounded("sum", dtype)[0]

    def mean(self, dtype: Any = "float64") -> float:
        return self._rounded("mean", dtype)[0]

    def var(self, dtype: Any = "float64", *, ddof: int = 0) -> float:
        return self._rounded("var", dtype, ddof)[0]

    def std(self, dtype: Any = "float64", *, ddof: int = 0) -> float:
        return self._rounded("std", dtype, ddof)[0]

    def norm(self, dtype: Any = "float64") -> float:
        return self._rounded("norm", dtype)[0]

    def export(self) -> "array.array[int]":
        """75 int64 values, or 217 with squares or weights. Adding up to 2**30 such vectors merges their sums."""
        return array.array("q", _core.to_vector(self._state))

    @classmethod
    def from_vector(cls, vector: Iterable[int]) -> Self:
        """The accumulator for an exported vector, or for a sum of them. Refuses a malformed one."""
        words = array.array("q", vector.tolist() if hasattr(vector, "tolist") else list(vector))
        total = cls()
        total._state = _core.from_vector(words.tobytes())
        return total

    # A pickle holds the versioned vector, under public names, so later releases can read it.
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_vector, (self.export().tolist(),)

    def __repr__(self) -> str:
        return f"<ulpsum.Accumulator of {self.count} values, sum {self.sum()!r}>"


Accumulator.__module__ = "ulpsum"
