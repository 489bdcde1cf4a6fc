"""Modules that turn two dates' grids of tokens into one vector. Only this file may be imported without torch.

The first eight are those of Roy, Bong and Beltrame. docs/change.md compares all nine.
"""

MODULES = (
    *("subtraction", "mlp", "concat-transformer", "tff", "tbf"),
    *("concat-mamba", "bottleneck-mamba", "interleaved-mamba", "difference"),
)
DEFAULT_MODULE = "difference"
