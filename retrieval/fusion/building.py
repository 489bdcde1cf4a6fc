"""Makes a fusion module by its name."""

from pkgutil import resolve_name

from retrieval.fusion.base import Fusion

# By name, so that only Mamba waits for transformers to load.
CLASSES = {
    "subtraction": "tokenwise:Subtraction",
    "mlp": "tokenwise:Mlp",
    "concat-transformer": "attention:ConcatTransformer",
    "tff": "attention:Tff",
    "tbf": "attention:Tbf",
    "concat-mamba": "mamba:ConcatMamba",
    "bottleneck-mamba": "mamba:BottleneckMamba",
    "interleaved-mamba": "mamba:InterleavedMamba",
    "difference": "tokenwise:Difference",
}


def build_fusion(name: str, dimensions: int, cells: int) -> Fusion:
    return resolve_name(f"retrieval.fusion.{CLASSES[name]}")(dimensions, cells)
