"""Writes what a backend needs of a checkpoint: `python -m retrieval.encoders.conversion CHECKPOINT OUT DEVICE`.

It runs as a process of its own, so that torch and the full model leave memory when it is done, and so that
torch never shares a CPU process with FAISS: on macOS their two copies of OpenMP crash it.
"""

import re
import string
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer

from retrieval.encoders.inputs import InputSpec
from retrieval.encoders.quiet_openvino import openvino
from retrieval.encoders.towers import ImageAndPatches, ImageTower, TextTower, load_model, load_processor


def convert(checkpoint: Path, out: Path, device: str) -> None:
    model, processor = load_model(checkpoint, torch.float32), load_processor(checkpoint)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)

    spec = _input_spec(model, processor, tokenizer)
    spec.save(out)
    _portable(tokenizer).save(str(out / "tokenizer.json"), pretty=False)
    if device != "cpu":
        return

    pixels = torch.zeros((1, spec.side, spec.side, 3), dtype=torch.uint8)
    _save(ImageAndPatches(ImageTower(model, processor)), out / "image.xml", pixels=pixels)

    text = TextTower(model)
    ids = torch.full((1, spec.text_length), spec.padding_token)
    np.save(out / "tokens.npy", text.token_table.numpy())
    _save(text, out / "text.xml", ids=ids, rows=text.token_table[ids])


def _input_spec(model: Any, processor: Any, tokenizer: Any) -> InputSpec:
    vision = model.config.vision_config
    side = getattr(vision, "image_size", None) or int(vision.num_patches**0.5) * vision.patch_size
    return InputSpec(
        side=side,
        shortest_edge=getattr(processor.size, "shortest_edge", None),
        resample=int(processor.resample),
        text_length=model.config.text_config.max_position_embeddings,
        padding_token=tokenizer.pad_token_id,
    )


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


def _save(tower: torch.nn.Module, path: Path, **examples: torch.Tensor) -> None:
    """The inputs go by name, since the converter orders them by their first use and drops those that have none."""
    with torch.no_grad():
        converted = openvino.convert_model(torch.export.export(tower.eval(), (), examples))
    converted.reshape({port: list(examples[port.any_name].shape) for port in converted.inputs})
    openvino.save_model(converted, path, compress_to_fp16=False)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
