"""Runs diff on real results from PyTorch: on the CPU, and on a GPU if there is one.

Prints a CSV row for each pair of runs. None has a bug, so each should pass, or name the precision it used.
"""

import contextlib
import copy
import csv
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
import ulpsum
from torch import nn


class Run(NamedTuple):
    device: str
    dtype: Any
    lowered: str | None = None  # the arithmetic that it uses in place of f32


def transformer(layers: int) -> Any:
    return nn.Sequential(
        *(nn.TransformerEncoderLayer(128, 4, 512, 0.0, batch_first=True) for _ in range(layers))
    )


def convolutions(layers: int) -> Any:
    blocks = ([nn.Conv2d(32, 32, 3, padding=1), nn.BatchNorm2d(32), nn.GELU()] for _ in range(layers))
    return nn.Sequential(*(layer for block in blocks for layer in block))


def models() -> Iterator[tuple[str, Any, Any]]:
    yield "linear", nn.Linear(1024, 256), torch.randn(64, 1024)
    yield "convolution", nn.Conv2d(64, 64, 3), torch.randn(4, 64, 24, 24)
    yield "convolution of an image", nn.Conv2d(32, 32, 5), torch.rand(2, 32, 32, 32)
    yield "classifier", nn.Sequential(nn.Linear(256, 1000), nn.Softmax(-1)), torch.randn(32, 256)
    yield "log-probabilities", nn.Sequential(nn.Linear(256, 1000), nn.LogSoftmax(-1)), torch.randn(32, 256)
    yield "layer norm", nn.Sequential(nn.Linear(256, 768), nn.LayerNorm(768)), torch.randn(32, 256)
    yield (
        "perceptron",
        nn.Sequential(nn.Linear(256, 512), nn.SiLU(), nn.Linear(512, 10)),
        torch.randn(64, 256),
    )
    yield "4 convolutions", convolutions(4), torch.randn(4, 32, 16, 16)
    yield "1 transformer layer", transformer(1), torch.randn(2, 32, 128)
    yield "6 transformer layers", transformer(6), torch.randn(2, 32, 128)


def output(model: Any, x: Any, run: Run) -> Any:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = run.lowered == "tf32"
    cast = {"bf16": torch.bfloat16, "f16": torch.float16}.get(run.lowered or "")
    with torch.no_grad(), torch.autocast(run.device, cast) if cast else contextlib.nullcontext():
        y = copy.deepcopy(model).to(run.device, run.dtype)(x.to(run.device, run.dtype))
    return y.float() if cast else y


def pairs_of_runs() -> Iterator[tuple[Run, Run]]:
    plain = Run("cpu", torch.float32)
    yield plain, Run("cpu", torch.float64)
    yield plain, Run("cpu", torch.float32, "bf16")
    yield plain, Run("cpu", torch.bfloat16)
    if torch.cuda.is_available():
        for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
            yield Run("cpu", dtype), Run("cuda", dtype)
        for lowered in ("tf32", "bf16", "f16"):
            yield plain, Run("cuda", torch.float32, lowered)


def in_words(run: Run) -> str:
    return f"{run.device} {str(run.dtype).removeprefix('torch.')} {run.lowered or ''}".strip()


def main() -> None:
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["model", "a", "b", "verdict", "suspects", "ok_with_its_precision"])
    torch.manual_seed(1)
    for name, model, x in models():
        for first, second in pairs_of_runs():
            a, b = output(model, x, first), output(model, x, second)
            found, allowing = ulpsum.diff(a, b), ulpsum.diff(a, b, precision=second.lowered)
            out.writerow(
                [
                    name,
                    in_words(first),
                    in_words(second),
                    found.verdict,
                    " ".join(found.suspects),
                    allowing.ok,
                ]
            )


if __name__ == "__main__":
    main()
