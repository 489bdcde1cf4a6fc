"""Tunes a captioner with LoRA. Only its language model changes, since that is what servers take an adapter for."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch import nn
from torch.nn.functional import cross_entropy
from transformers.modeling_outputs import BaseModelOutputWithPooling

from retrieval.captioning.asking import Record
from retrieval.captioning.grammar import LONGEST_CAPTION, OPENINGS
from retrieval.captioning.lessons import ADAPTER, Tuning, answers_in, pictures_in
from retrieval.captioning.local import Speaker
from retrieval.captioning.sources import BRIEF, find_source
from retrieval.encoders import find_backbone
from retrieval.training.caches import Cache
from retrieval.training.descent import descend
from retrieval.training.launching import News, serve_parent

BATCH, RATE, RANK = 4, 5e-4, 16
DECISION_WEIGHT = 1.0  # of that one token, against all the others together
CACHING_EPOCHS = 1.3  # what filling the cache costs

Drawn = list[tuple[int, Record]]


class Tuner:
    def __init__(self, tuning: Tuning, folder: Path, device: str) -> None:
        self._tuning, self._folder = tuning, folder
        self._speaker = Speaker(find_source(tuning.base), tuning.brief, device)
        self._model = self._speaker.model

        torch.manual_seed(0)
        own = {layer for layer in self._model.get_decoder().modules() if isinstance(layer, nn.Linear)}
        targets = [name for name, layer in self._model.named_modules() if layer in own]
        self.tuned: Any = get_peft_model(self._model, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=targets))
        # Where each image has as many tokens as any other, the frozen tower need see it only once.
        self.seen = Cache(folder / "seen", tuning.count, self._see) if self._speaker.is_even else None

    def loss(self, drawn: Drawn) -> torch.Tensor:
        numbers, endings = [number for number, _ in drawn], [self._ending(answer) for _, answer in drawn]
        inputs = self._inputs(numbers, endings)
        if self.seen:
            seen = torch.tensor(self.seen.arrays[0][numbers]).flatten(0, 1)
            cache = self._speaker.instructed(inputs["input_ids"])
            inputs = {"input_ids": inputs["input_ids"][:, cache.get_seq_length() :], "cache": cache}
            inputs["mm_encoder_outputs"] = {"image": BaseModelOutputWithPooling(pooler_output=seen)}

        lengths = [len(self._speaker.processor.tokenizer.encode(one, add_special_tokens=False)) for one in endings]
        longest = max(lengths)
        logits = self._model(**inputs, logits_to_keep=longest + 1).logits[:, :-1].float()
        each = cross_entropy(logits.flatten(0, 1), inputs["input_ids"][:, -longest:].flatten(), reduction="none")

        rows = zip(each.view(len(drawn), -1), lengths, strict=True)
        own = [row[:length] if self._speaker.is_even else row[-length:] for row, length in rows]
        decisions = torch.stack([row[0] for row in own]).mean()
        return torch.cat(own).mean() + DECISION_WEIGHT * self._tuning.of_pairs * decisions

    def save(self, out: Path) -> None:
        self.tuned.peft_config["default"].base_model_name_or_path = self._tuning.base
        self.tuned.save_pretrained(out, save_embedding_layers=False)
        (out / "README.md").unlink(missing_ok=True)  # an empty form, with a path of this machine
        self._speaker.processor.save_pretrained(out)
        notes = {**vars(self._tuning.brief), "base_version": find_backbone(self._tuning.base).version}
        (out / BRIEF).write_text(json.dumps(notes))

    def _inputs(self, numbers: Sequence[int], endings: Sequence[str] = ()) -> Any:
        items = [pictures_in(self._folder, number, of_pairs=self._tuning.of_pairs) for number in numbers]
        return self._speaker.inputs(items, endings)

    def _see(self, numbers: np.ndarray) -> tuple[torch.Tensor]:
        inputs = self._inputs(numbers.tolist())
        seen = self._model.get_image_features(inputs["pixel_values"], inputs["pixel_attention_mask"], return_dict=True)
        return (torch.stack(list(seen.pooler_output)).float(),)

    def _ending(self, answer: Record) -> str:
        """As the grammar would let it be written, and then the token that ends a turn."""
        captions = [text.replace('"', "'").replace("\\", "/")[:LONGEST_CAPTION] for text in answer.captions]
        text = str(answer._replace(captions=[self._speaker.plain(text) for text in captions]))
        return text.removeprefix(OPENINGS[self._tuning.of_pairs]) + self._speaker.processor.tokenizer.eos_token


def batches_of(answers: Sequence[Sequence[Record]]) -> Iterator[Drawn]:
    """Without end. Changed and unchanged pairs take turns, however rare one of them is."""
    dice, decisions = np.random.default_rng(0), np.array([bool(own[0].durable_change) for own in answers])
    kinds = (np.flatnonzero(decisions == one) for one in np.unique(decisions))
    streams = cycle([chain.from_iterable(map(dice.permutation, repeat(numbers))) for numbers in kinds])
    while True:
        numbers = [int(next(stream)) for stream in islice(streams, BATCH)]
        yield [(number, answers[number][int(dice.integers(len(answers[number])))]) for number in numbers]


def run(folder: Path, out: Path, device: str) -> Iterator[News]:
    tuning = Tuning.load(folder)
    tuner, caching = Tuner(tuning, folder, device), 0.0
    if tuner.seen:
        caching = CACHING_EPOCHS / (CACHING_EPOCHS + tuning.epochs)
        yield from (News(caching * done / tuning.count) for done in tuner.seen.fill(np.arange(tuning.count)))

    batches = batches_of([answers_in(folder, number) for number in range(tuning.count)])
    rates = [([one for one in tuner.tuned.parameters() if one.requires_grad], RATE)]
    steps = max(1, tuning.epochs * tuning.count // BATCH)
    for share, loss in descend(tuner.tuned, rates, batches, steps, tuner.loss, folder / "adapter.kept"):
        yield News(caching + (1 - caching) * share, loss)
    tuner.save(out / ADAPTER)


if __name__ == "__main__":
    serve_parent(run)
