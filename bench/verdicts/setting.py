"""What a pair of results is computed with: a type, a size, a scale and a seed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np

Array = Any
Pair = tuple[Array, Array]
TYPES: dict[str, Any] = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}


@dataclass
class Setting:
    """As in the usual libraries, 16-bit values are stored as such and worked on in f32."""

    stored: Any
    rows: int
    length: int
    scale: float
    rng: np.random.Generator

    @property
    def work(self) -> Any:
        return np.float64 if self.stored is np.float64 else np.float32

    @property
    def wide(self) -> Any:
        return np.longdouble if self.stored is np.float64 else np.float64

    def store(self, x: Array) -> Array:
        """x, after a trip through memory."""
        return np.asarray(x).astype(self.work).astype(self.stored).astype(self.work)

    def normal(self, *shape: int, scale: float | None = None) -> Array:
        values = self.rng.standard_normal(shape or (self.rows, self.length))
        return self.store(values * (self.scale if scale is None else scale))

    def positive(self, *shape: int) -> Array:
        return self.store(self.rng.random(shape or (self.rows, self.length)) * self.scale)

    def weights(self, inputs: int, outputs: int) -> Array:
        return self.normal(inputs, outputs, scale=inputs**-0.5)


Kind = Callable[[Setting], Pair]


@dataclass
class Corpus:
    correct: list[Kind] = field(default_factory=list)
    bugs: list[Kind] = field(default_factory=list)


def loop(x: Array, axis: int = -1) -> Array:
    """The sum from left to right."""
    return np.cumsum(x, axis).take(-1, axis)


def blocked(x: Array, block: int = 32) -> Array:
    """The sum along the last axis, a block at a time."""
    return loop(np.add.reduceat(x, np.arange(0, x.shape[-1], block), -1))


def product(a: Array, b: Array, block: int = 16) -> Array:
    """a @ b, adding up the products of thin slices."""
    total = a[..., :block] @ b[:block]
    for k in range(block, len(b), block):
        total += a[..., k : k + block] @ b[k : k + block]
    return total


def softmax(x: Array) -> Array:
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def layer_norm(x: Array, ddof: int = 0, epsilon: float = 1e-5) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, ddof=ddof, keepdims=True) + epsilon)


def neighbours(u: Array) -> list[Array]:
    """Of each cell of a periodic grid."""
    return [np.roll(u, step, axis) for axis in (0, 1) for step in (1, -1)]
