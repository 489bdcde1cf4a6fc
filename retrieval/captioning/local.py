"""A transformers model that captions in batches. As a program, it serves `retrieval.captioning.apart`."""

import base64
import io
import json
import os
import queue
import sys
import threading
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from retrieval.captioning.asking import Brief, Pictures
from retrieval.captioning.grammar import OPENINGS, Grammar
from retrieval.captioning.sources import Source

MOST_TOKENS = 128
LEAST_SIDE = 256
# These would enlarge a chip to 2,048 pixels, and cut that into 17 tiles. With one tile, all prompts are as long.
TILING = ("idefics3", "smolvlm")


class Speaker:
    def __init__(self, source: Source, brief: Brief, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        dtype = torch.bfloat16 if device == "cuda" and torch.cuda.is_bf16_supported(False) else torch.float32
        loaded = transformers.AutoModelForImageTextToText.from_pretrained(
            source.base, dtype=dtype, use_safetensors=True
        )
        self.model: Any = loaded.to(device).eval()
        self.processor, self.brief = _processor_for(source, self.model.config, brief.side), brief
        self.is_even = self.model.config.model_type in TILING
        if source.adapter:
            from peft import PeftModel

            self.model = PeftModel.from_pretrained(self.model, source.adapter).merge_and_unload()

        size = self.model.get_output_embeddings().out_features
        self._grammar = Grammar(self.processor.tokenizer, size, of_pairs=brief.of_pairs)

    def inputs(self, items: Sequence[Pictures], endings: Sequence[str] = ()) -> Any:
        """Each prompt runs up to the answer's opening, and goes on with its ending."""
        images = [[Image.open(io.BytesIO(one)).convert("RGB") for one in pictures] for pictures in items]
        content = [{"type": "text", "text": self.plain(self.brief.prompt)}, *[{"type": "image"}] * len(images[0])]
        opening = [{"type": "text", "text": OPENINGS[self.brief.of_pairs]}]
        turns = [{"role": "user", "content": content}, {"role": "assistant", "content": opening}]
        prompt = self.processor.apply_chat_template(turns, continue_final_message=True, tokenize=False)

        texts = [prompt + ending for ending in endings or [""] * len(items)]
        side = "right" if self.is_even else "left"
        options = {"padding": True, "padding_side": side, "add_special_tokens": False, "return_tensors": "pt"}
        return self.processor(text=texts, images=images, **options).to(self.model.device, self.model.dtype)

    def instructed(self, ids: torch.Tensor) -> Any:
        """Where prompts are even: the model's cache for what comes before their images, which is computed once."""
        first_image = int((ids[0] == self.model.config.image_token_id).nonzero()[0])
        cache = transformers.DynamicCache(config=self.model.config)
        self.model(input_ids=ids[:1, :first_image], cache=cache, use_cache=True, logits_to_keep=1)
        cache.batch_repeat_interleave(len(ids))
        return cache

    def plain(self, text: str) -> str:
        """A user's `<image>` must not become the model's."""
        for token in self.processor.tokenizer.get_added_vocab():
            if len(token.strip()) > 1:
                text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    @torch.inference_mode()
    def describe(self, items: Sequence[Pictures]) -> list[tuple[str, float | None]]:
        self._grammar.begin(len(items))
        inputs = self.inputs(items)
        self.model.generate(
            **inputs,
            **{"cache": self.instructed(inputs["input_ids"])} if self.is_even else {},
            **{"max_new_tokens": MOST_TOKENS, "do_sample": False, "num_beams": 1, "repetition_penalty": 1.0},
            logits_processor=[self._grammar],
            stopping_criteria=[self._grammar.ended],
        )
        return self._grammar.records()


def _processor_for(source: Source, config: Any, side: int) -> Any:
    """An adapter that brings its own was tuned with it."""
    if source.adapter and Path(source.adapter, "processor_config.json").exists():
        return transformers.AutoProcessor.from_pretrained(source.adapter)

    processor = transformers.AutoProcessor.from_pretrained(source.base)
    if config.model_type in TILING:
        images, step = processor.image_processor, config.vision_config.patch_size * config.scale_factor
        steps = min(ceil(max(side, LEAST_SIDE) / step), config.vision_config.image_size // step)
        images.size, images.max_image_size = (
            type(images.size)(longest_edge=steps * step),
            {"longest_edge": steps * step},
        )
        images.do_image_splitting, processor.image_seq_len = False, steps**2
    return processor


def main() -> None:
    """A line in for each batch, and a line out. It ends at once when its standard input closes."""
    lines, out = queue.SimpleQueue[bytes](), sys.stdout
    sys.stdout = sys.stderr

    def listen() -> None:
        for line in os.fdopen(os.dup(0), "rb"):
            lines.put(line)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    source, brief, device = json.loads(lines.get())
    speaker = Speaker(Source(**source), Brief(**brief), device)
    while True:
        items = [[base64.b64decode(one) for one in pictures] for pictures in json.loads(lines.get())]
        print(json.dumps(speaker.describe(items)), file=out, flush=True)


if __name__ == "__main__":
    main()
