"""Writes what a backend needs of a checkpoint: `python -m retrieval.encoders.conversion CHECKPOINT OUT DEVICE`.

It runs as a process of its own, so that torch and the full model leave memory when it is done, and so that
torch never shares a CPU process with FAISS: on macOS their two copies of OpenMP crash it.
"""

import re
import string
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer

from retrieval.encoders.assembling import Towers
from retrieval.encoders.checkpoints import EXPERTS, STUDENT, TRAINED_HERE, Checkpoint, base_of, config_in, find_backbone
from retrieval.encoders.exporting import save_for_openvino
from retrieval.encoders.inputs import InputSpec
from retrieval.encoders.towers import ImageAndPatches, load_processor

LONGEST_SENTENCE = 64  # tokens


def convert(folder: Path, out: Path, device: str) -> None:
    checkpoint, spec = find_backbone(str(folder)), InputSpec()
    base, towers = base_of(checkpoint), Towers(checkpoint, torch.float32)
    if checkpoint.sees:
        spec = _for_images(spec, towers.config, load_processor(base.folder))
    if checkpoint.family == STUDENT:
        side = config_in(folder)["side"]
        spec = replace(spec, side=side, shortest_edge=spec.shortest_edge and spec.shortest_edge * side // spec.side)
    if checkpoint.reads:
        tokenizer = AutoTokenizer.from_pretrained(base.folder)
        _portable(tokenizer).save(str(out / "tokenizer.json"), pretty=False)
        length = towers.config.text_config.max_position_embeddings if checkpoint.sees else LONGEST_SENTENCE
        spec = replace(spec, text_length=length, padding_token=tokenizer.pad_token_id)
    spec.save(out)

    if device == "cpu":
        _export(checkpoint, towers, spec, out)


def _export(checkpoint: Checkpoint, towers: Towers, spec: InputSpec, out: Path) -> None:
    """What a model has in common with its base is left out, and linked from there."""
    other = {"other": torch.zeros(1, checkpoint.dimensions)} if checkpoint.family == EXPERTS else {}
    if checkpoint.sees:
        pixels = torch.zeros((1, spec.side, spec.side, 3), dtype=torch.uint8)
        image = towers.image if other else ImageAndPatches(towers.image)
        save_for_openvino(image, out / "image.xml", pixels=pixels, **other)
    if checkpoint.reads and checkpoint.family != STUDENT:
        ids = torch.full((1, spec.text_length), spec.padding_token)
        save_for_openvino(towers.text, out / "text.xml", ids=ids, rows=towers.text.token_table[ids], **other)
    if checkpoint.reads and checkpoint.family not in TRAINED_HERE:
        np.save(out / "tokens.npy", towers.text.token_table.numpy())


def _for_images(spec: InputSpec, config: Any, processor: Any) -> InputSpec:
    vision = getattr(config, "vision_config", None)
    if vision is None:
        # Without its usual crop, so that its grid covers the whole chip.
        size = processor.crop_size if processor.do_center_crop else processor.size
        return replace(spec, side=size.height, resample=int(processor.resample))

    side = getattr(vision, "image_size", None) or int(vision.num_patches**0.5) * vision.patch_size
    shortest_edge = getattr(processor.size, "shortest_edge", None)
    return replace(spec, side=side, shortest_edge=shortest_edge, resample=int(processor.resample))


def _portable(tokenizer: Any) -> Any:
    """The tokenizer in a form that loads without transformers. The first SigLIP has only a SentencePiece one."""
    if hasattr(tokenizer, "backend_tokenizer"):
        return tokenizer.backend_tokenizer

    pieces = tokenizer.sp_model
    vocabulary = [(pieces.id_to_piece(token), pieces.get_score(token)) for token in range(pieces.get_piece_size())]
    portable = Tokenizer(models.Unigram(vocabulary, pieces.unk_id()))
    portable.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex(f"[{re.escape(string.punctuation)}]"), ""),
            normalizers.NFKC(),
            normalizers.Replace(Regex(r"\s+"), " "),
            normalizers.Strip(),
        ]
    )
    portable.pre_tokenizer = pre_tokenizers.Metaspace()

    end = (tokenizer.eos_token, tokenizer.eos_token_id)
    portable.post_processor = processors.TemplateProcessing(single=f"$A {end[0]}", special_tokens=[end])
    return portable


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
