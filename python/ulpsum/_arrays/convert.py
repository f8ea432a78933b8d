"""Makes a NumPy array of another library's object, unless that would lose what changes the answer."""

import functools
import sys
from typing import Any

from .._modes import DefaultModes

Labels = list[tuple[Any, Any]]


def is_from(kind: type, module: str, name: str) -> bool:
    """Whether it is that module's class. A module that nobody has imported has no instances."""
    return module in sys.modules and issubclass(kind, getattr(sys.modules[module], name, ()))


@functools.cache
def _library_of_class(kind: type) -> str:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((name for name in packages if name in ("pandas", "polars", "pyarrow", "xarray")), "")


def _library(x: object) -> str:
    """Which library of labelled arrays x is from, or "" for none."""
    kind: type = type(x)
    return _library_of_class(kind)


def _has_data(x: Any, name: str) -> bool:
    value = getattr(x, name, None)
    return value is not None and not callable(value)


def refuse_masks_and_units(x: Any) -> None:
    name = type(x).__name__
    if _has_data(x, "mask"):
        raise TypeError(
            f"ulpsum would ignore the mask of this {name} here: pass only the values that count, "
            "such as x.compressed()"
        )
    if _has_data(x, "unit") or _has_data(x, "units"):
        raise TypeError(
            f"ulpsum would ignore the unit of this {name}: convert all to one unit and pass the bare values, "
            "such as x.to_value(unit) or x.m_as(unit)"
        )


def _refuse_own_arithmetic(x: Any, numpy: Any) -> None:
    for hook in ("__array_ufunc__", "__array_function__"):
        if getattr(type(x), hook, None) not in (None, getattr(numpy.ndarray, hook)):
            raise TypeError(
                f"a {type(x).__name__} has arithmetic of its own, which ulpsum would ignore: "
                "if its bare values are what you mean, pass np.asarray(x)"
            )


def _columns(x: Any, library: str) -> list[tuple[str, Any]]:
    """The parts of a table or a series that each have one type, with words for each."""
    if library == "pandas" and x.ndim == 2:
        named = list(x.items())
    elif library == "polars" and hasattr(x, "get_columns"):
        named = [(column.name, column) for column in x.get_columns()]
    elif library == "pyarrow" and hasattr(x, "column_names"):
        named = list(zip(x.column_names, x.columns, strict=True))
    else:
        return [(f"this {type(x).__name__}", x)]
    return [(f"column {name!r}", column) for name, column in named]


def _count_nulls(column: Any, library: str, numpy: Any) -> int:
    """Values that are marked as missing. A NaN among NumPy's floats is a value."""
    if library == "pandas":
        return 0 if isinstance(column.dtype, numpy.dtype) else int(column.isna().sum())
    count = getattr(column, "null_count", 0)
    return int(count() if callable(count) else count)


def _from_table(x: Any, library: str, numpy: Any) -> Any:
    columns = _columns(x, library)
    for words, column in columns:
        if _count_nulls(column, library, numpy):
            raise ValueError(f"{words} has missing values, which would become NaN: drop or fill them first")
    whole = numpy.asarray(x)
    if whole.ndim != 2 or whole.dtype.kind != "f":
        return whole
    for (words, column), converted in zip(columns, whole.T, strict=True):
        own = numpy.asarray(column)
        if own.dtype.kind not in "fbiu":
            raise TypeError(f"{words} holds {column.dtype}, not floats: convert it or leave it out")
        if own.dtype.kind == "f":
            continue
        large = abs(converted) >= 2 ** (numpy.finfo(whole.dtype).nmant + 1)
        if own[large].tolist() != converted[large].tolist():  # Python compares these exactly
            raise ValueError(
                f"{words} has integers that {whole.dtype} would round: sum them apart, "
                "or round them with astype() first"
            )
    return whole


def to_numpy(x: Any) -> Any:
    """x as a plain ndarray. Raises if a mask, a unit or some digits would be lost."""
    import numpy

    if type(x) is numpy.ndarray or isinstance(x, numpy.generic):
        return numpy.asarray(x)
    library = _library(x)
    if library == "xarray":
        if not hasattr(type(x), "data"):
            raise TypeError(f"ulpsum takes one variable of a {type(x).__name__} at a time")
        return to_numpy(x.data)
    if library:
        with DefaultModes():
            return _from_table(x, library, numpy)
    if hasattr(type(x), "__dask_graph__") and x.__dask_graph__() is not None:
        return to_numpy(x.compute())
    refuse_masks_and_units(x)
    _refuse_own_arithmetic(x, numpy)
    return numpy.asarray(x) if isinstance(x, numpy.ndarray) else to_numpy(numpy.asanyarray(x))


def labels_of(x: Any) -> Labels | None:
    """For each axis, its name and the labels along it, either of which may be None."""
    library = _library(x)
    if library == "pandas" and hasattr(x, "axes"):
        return [(None, index) for index in x.axes]
    if library == "xarray" and hasattr(x, "indexes"):
        return [(name, x.indexes.get(name)) for name in x.dims]
    if library == "polars" and hasattr(x, "columns"):
        return [(None, None), (None, x.columns)]
    if library == "pyarrow" and hasattr(x, "column_names"):
        return [(None, None), (None, x.column_names)]
    return None


def _differ(a: Any, b: Any) -> bool:
    if a is None or b is None:
        return False
    return not a.equals(b) if hasattr(a, "equals") and hasattr(b, "equals") else list(a) != list(b)


def _refuse_sets(*arrays: Any) -> None:
    if any(isinstance(x, (set, frozenset)) for x in arrays):
        raise TypeError("a set has no order in which to pair its values: pass a list")


def require_same_labels(mine: Labels | None, theirs: Labels | None, first: int = 0) -> None:
    """For axes that are paired in order, from my `first`."""
    for axis, (a, b) in enumerate(zip((mine or [])[first:], theirs or [], strict=False), first):
        if (None not in (a[0], b[0]) and a[0] != b[0]) or _differ(a[1], b[1]):
            raise ValueError(
                f"the indexes or labels of axis {axis} differ, and ulpsum pairs values by place: "
                "align them first, or pass x.to_numpy() to pair them as they stand"
            )


def require_aligned(*arrays: Any) -> None:
    """ulpsum pairs values by place, so raises if their labels would pair them otherwise."""
    _refuse_sets(*arrays)
    labelled = [labels for labels in map(labels_of, arrays) if labels is not None]
    for other in labelled[1:]:
        require_same_labels(labelled[0], other)


def require_broadcast_aligned(x: Any, weights: Any, where: Any, after: int) -> None:
    """The same where the last axes are paired. The weights' last has `after` more behind it."""
    _refuse_sets(x, weights, where)
    ends = [(labels_of(x), 0), (labels_of(weights), after), (labels_of(where), 0)]
    padded = [[*labels, *[(None, None)] * more] for labels, more in ends if labels is not None]
    padded.sort(key=len, reverse=True)
    for other in padded[1:]:
        require_same_labels(padded[0], other, len(padded[0]) - len(other))


def require_keys_aligned(x: Any, axis: Any, keys: Any) -> None:
    """The same for a vector of keys along one of x's axes."""
    _refuse_sets(keys)
    mine, theirs = labels_of(x), labels_of(keys)
    is_axis = mine and isinstance(axis, int) and -len(mine) <= axis < len(mine)
    if mine and theirs and is_axis and _differ(mine[axis][1], theirs[0][1]):
        raise ValueError("the index of the keys differs from that of the values: align them first")
