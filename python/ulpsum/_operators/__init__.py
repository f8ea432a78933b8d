"""The reductions as PyTorch operators, under torch.ops.ulpsum. Importing this registers them."""

from . import registry

__all__ = ["registry"]
