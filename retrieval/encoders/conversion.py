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

from retrieval.encoders.checkpoints import find_backbone
from retrieval.encoders.exporting import save_for_openvino
from retrieval.encoders.inputs import InputSpec
from retrieval.encoders.towers import ImageAndPatches, image_tower, load_model, load_processor, text_tower

LONGEST_SENTENCE = 64  # tokens


def convert(folder: Path, out: Path, device: str) -> None:
    checkpoint, model, spec = find_backbone(str(folder)), load_model(folder, torch.float32), InputSpec()
    if checkpoint.sees:
        spec = _for_images(spec, model, load_processor(folder))
    if checkpoint.reads:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        _portable(tokenizer).save(str(out / "tokenizer.json"), pretty=False)
        length = model.config.text_config.max_position_embeddings if checkpoint.sees else LONGEST_SENTENCE
        spec = replace(spec, text_length=length, padding_token=tokenizer.pad_token_id)
    spec.save(out)

    if device == "cpu" and checkpoint.sees:
        pixels = torch.zeros((1, spec.side, spec.side, 3), dtype=torch.uint8)
        save_for_openvino(ImageAndPatches(image_tower(model, folder)), out / "image.xml", pixels=pixels)
    if device == "cpu" and checkpoint.reads:
        text, ids = text_tower(model), torch.full((1, spec.text_length), spec.padding_token)
        np.save(out / "tokens.npy", text.token_table.numpy())
        save_for_openvino(text, out / "text.xml", ids=ids, rows=text.token_table[ids])


def _for_images(spec: InputSpec, model: Any, processor: Any) -> InputSpec:
    vision = getattr(model.config, "vision_config", None)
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
