"""The exact running sum."""

import array
import operator
import threading
from collections.abc import Iterable
from typing import Any, Self

from . import _core
from ._arrays.convert import Labels, labels_of, require_same_labels
from ._arrays.lookup import library_of
from ._request import PLAIN_SUM, Request, checked_ddof, one_axis
from ._stacks import add_rows, as_array, mean_of, module_of, sum_rows
from ._terms import gather
from ._types import CODES


class Accumulator:
    """An exact running sum of arrays of any types. Any order of adding and merging gives the same bits.

    With `squares` it also gives var(), std() and norm(). If every add() has weights, it gives their weighted
    sum() and mean(). Threads may share one. It pickles, and its vector adds across processes: see export().
    With an `axis`, it is an array of sums: see ArrayAccumulator.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> "Accumulator":
        is_array = cls is Accumulator and options.get("axis") is not None
        return super().__new__(ArrayAccumulator if is_array else cls)

    def __init__(self, values: Any = None, *, squares: bool = False, axis: int | None = None) -> None:
        self._state = bytearray(_core.MOMENTS_BYTES if squares else _core.ACCUMULATOR_BYTES)
        if values is not None:
            self.add(values)

    def add(self, values: Any, *, where: Any = None, skipna: bool = False, weights: Any = None) -> Self:
        """Adds a number, or the values of an array that count. On a GPU, this waits for its stream."""
        if library_of(values).has_labels:
            from ._xarray import without_labels

            bare = without_labels(values, Request("sum", where=where, weights=weights), list(values.dims))
            return self.add(values.data, where=bare.where, skipna=skipna, weights=bare.weights)
        if library_of(values).is_lazy:
            from ._dask import accumulate

            empty = Accumulator(squares=len(self._state) == _core.MOMENTS_BYTES)
            return self.merge(
                accumulate(empty, values, Request("sum", where=where, skipna=skipna, weights=weights))
            )
        terms = gather(values, PLAIN_SUM._replace(skipna=True) if skipna else PLAIN_SUM, where, weights)
        has_products = weights is not None or len(self._state) == _core.MOMENTS_BYTES
        part = bytearray(_core.MOMENTS_BYTES if has_products else _core.ACCUMULATOR_BYTES)
        _core.reduce(
            _core.ADD_MOMENTS if has_products else _core.ADD,
            terms.values.operand,
            terms.details,
            0,
            0,
            0,
            part,
        )
        _core.merge(self._state, part)
        return self

    def merge(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            raise TypeError(f"merge takes an Accumulator; add() takes a {type(other).__name__}")
        if isinstance(other, ArrayAccumulator):
            raise TypeError("one sum cannot take an array of sums")
        _core.merge(self._state, other._state)
        return self

    def __add__(self, other: "Accumulator") -> "Accumulator":
        return Accumulator().merge(self).merge(other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Accumulator) or isinstance(other, ArrayAccumulator):
            return False
        return self.export() == other.export()

    def _rounded(self, name: str, dtype: Any, ddof: int = 0) -> tuple[float, int]:
        return _core.rounded(self._state, (_core.STATISTICS[name], checked_ddof(ddof), CODES[dtype]))

    @property
    def count(self) -> int:
        return self._rounded("sum", "float64")[1]

    def sum(self, dtype: Any = "float64") -> Any:
        return self._rounded("sum", dtype)[0]

    def mean(self, dtype: Any = "float64") -> Any:
        return self._rounded("mean", dtype)[0]

    def var(self, dtype: Any = "float64", *, ddof: int = 0) -> float:
        return self._rounded("var", dtype, ddof)[0]

    def std(self, dtype: Any = "float64", *, ddof: int = 0) -> float:
        return self._rounded("std", dtype, ddof)[0]

    def norm(self, dtype: Any = "float64") -> float:
        return self._rounded("norm", dtype)[0]

    def export(self) -> "array.array[int]":
        """75 int64 values, or 217 with squares or weights. Adding up to 2**30 of them merges the sums."""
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


def _slabs(x: Any, axis: int) -> Iterable[Any]:
    """A Dask array is computed one chunk along the axis at a time."""
    if not library_of(x).is_lazy:
        return [x]
    axis = one_axis(axis, x.ndim)
    return (x.blocks[(slice(None),) * axis + (index,)].compute() for index in range(x.numblocks[axis]))


class ArrayAccumulator(Accumulator):
    """What Accumulator(x, axis=...) makes: an exact sum along that axis, for each place in the others.

    It stays in the library and on the device of its values. It has add(), merge(), sum(), mean() and count.
    """

    def __init__(self, values: Any = None, *, squares: bool = False, axis: int | None = 0) -> None:
        if squares:
            raise ValueError("an array of sums holds no squares")
        self.axis = operator.index(axis or 0)
        self.stack: Any = None  # as docs/vector.md defines it
        self._count = 0
        self._labels: Labels | None = None  # of the first array that had any
        self._lock = threading.Lock()
        if values is not None:
            self.add(values)

    def _take(self, rows: Any, count: int, labels: Labels | None = None) -> Self:
        with self._lock:
            require_same_labels(self._labels, labels)
            if self.stack is not None and self.stack.shape[1:] != rows.shape[1:]:
                raise ValueError(
                    f"sums of shape {tuple(self.stack.shape[1:])} cannot take {tuple(rows.shape[1:])}"
                )
            if self.stack is not None and module_of(self.stack) is not module_of(rows):
                raise TypeError(f"these sums are {module_of(self.stack).__name__} arrays, and take no others")
            self.stack = add_rows(self.stack, rows) if len(rows) or self.stack is not None else rows
            self._count += count
            self._labels = self._labels or labels
        return self

    def add(self, values: Any, *, where: Any = None, skipna: bool = False, weights: Any = None) -> Self:
        """Adds all that lies along the axis. To add one array to sums along axis 0, pass x[None]."""
        if where is not None or skipna or weights is not None:
            raise ValueError("an array of sums takes no where, skipna or weights")
        labels = labels_of(values)
        if labels is not None:
            del labels[one_axis(self.axis, len(labels))]
        for slab in _slabs(values.data if library_of(values).has_labels else values, self.axis):
            x = as_array(slab)
            library_of(x).view(x)  # refuses what no reduction takes
            rows = module_of(x).moveaxis(x, one_axis(self.axis, x.ndim), 0)
            self._take(rows, len(rows), labels)
        return self

    def merge(self, other: Accumulator) -> Self:
        if not isinstance(other, ArrayAccumulator):
            raise TypeError(f"an array of sums merges only with another, not with a {type(other).__name__}")
        with other._lock:
            stack, count = other.stack, other._count
        return self if stack is None else self._take(stack, count, other._labels)

    def __add__(self, other: Accumulator) -> Accumulator:
        return ArrayAccumulator(axis=self.axis).merge(self).merge(other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ArrayAccumulator):
            return False
        mine, theirs = (repr(None if a.stack is None else a.stack.tolist()) for a in (self, other))
        return self._count == other._count and mine == theirs

    @property
    def count(self) -> int:
        return self._count

    def _filled_stack(self) -> Any:
        if self.stack is None:
            raise ValueError("nothing has been added, so the sums have no shape")
        return self.stack

    def sum(self, dtype: Any = "float64") -> Any:
        return sum_rows(self._filled_stack(), dtype)

    def mean(self, dtype: Any = "float64") -> Any:
        return mean_of(self._filled_stack(), self._count, dtype)

    def _rounded(self, name: str, dtype: Any, ddof: int = 0) -> tuple[float, int]:
        raise ValueError(f"an array of sums has no {name}")

    def export(self) -> "array.array[int]":
        raise ValueError("an array of sums has no vector: pickle it, or use ulpsum.torch.all_reduce")

    @classmethod
    def from_stack(cls, stack: Any, count: int, axis: int = 0) -> Self:
        """The sums of `count` values that equal those of the stack along its first axis."""
        total = cls(axis=axis)
        return total if stack is None else total._take(stack, count)

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayAccumulator.from_stack, (self.stack, self._count, self.axis)

    def __repr__(self) -> str:
        shape = None if self.stack is None else tuple(self.stack.shape[1:])
        return f"<ulpsum.Accumulator of shape {shape}, of {self._count} values each>"


Accumulator.__module__ = ArrayAccumulator.__module__ = "ulpsum"
