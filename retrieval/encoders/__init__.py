"""Encoders turn pictures and texts into unit vectors of one space."""

from retrieval.encoders.checkpoints import DEFAULT_MODEL, Checkpoint, find_backbone, find_checkpoint
from retrieval.encoders.encoder import Encoder, load_encoder

__all__ = ["DEFAULT_MODEL", "Checkpoint", "Encoder", "find_backbone", "find_checkpoint", "load_encoder"]
