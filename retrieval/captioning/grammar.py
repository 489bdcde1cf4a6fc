"""Lets a model write nothing but a record."""

import re
from typing import Any

import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

from retrieval.captioning.asking import MOST_CAPTIONS, Record, doubt_of

LONGEST_CAPTION = 240
CAPTION = rf'"[\p{{L}}\p{{Nd}}][^"\\\x00-\x1f]{{0,{LONGEST_CAPTION - 1}}}"'
CAPTIONS = rf" \[{CAPTION}(, {CAPTION}){{0,{MOST_CAPTIONS - 1}}}\]\}}"
# By whether it is of a pair: what every answer starts with, and so is part of the prompt, and the rest.
OPENINGS = {True: '{"durable_change":', False: '{"captions":'}
ENDINGS = {True: f' (true|false), "captions":{CAPTIONS}', False: CAPTIONS}


class Grammar:
    def __init__(self, tokenizer: Any, size: int, *, of_pairs: bool) -> None:
        """`size` is the model's count of tokens, which may be more than the tokenizer's."""
        self._words, self._of_pairs = from_tokenizer(tokenizer, n_vocab=size), of_pairs
        self._start = LLMatcher(self._words, LLMatcher.grammar_from_regex(ENDINGS[of_pairs]), log_level=0)
        self._rows: list[LLMatcher] = []
        self._chances: list[list[float]] = []
        self._tokens: list[list[int]] = []

    def begin(self, count: int) -> None:
        self._rows = [self._start.deep_copy() for _ in range(count)]
        self._tokens, self._chances = [[] for _ in self._rows], [[] for _ in self._rows]

    def __call__(self, ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """For `generate`. Takes each row's likeliest token that is allowed, and leaves no other."""
        allowed = torch.frombuffer(bytearray().join(row.compute_logit_bias() for row in self._rows), dtype=torch.uint8)
        allowed = allowed.view(len(scores), -1)[:, : scores.shape[1]].to(scores.device) > 0
        chances, best = scores.nan_to_num().masked_fill(~allowed, -torch.inf).log_softmax(dim=1).max(dim=1)

        for at, (row, token, chance) in enumerate(zip(self._rows, best.tolist(), chances.tolist(), strict=True)):
            if not row.is_accepting():
                row.consume_token(token)
                self._tokens[at].append(token)
                self._chances[at].append(chance)
        return torch.full_like(scores, -torch.inf).scatter(1, best[:, None], 0)

    def ended(self, ids: torch.Tensor, scores: torch.Tensor, **more: Any) -> torch.Tensor:
        return torch.tensor([row.is_accepting() for row in self._rows], device=ids.device)

    def records(self) -> list[tuple[str, float | None]]:
        """Each with its doubt. One that ran out of tokens keeps its whole captions, or what it has of the first."""
        found = []
        for tokens, chances in zip(self._tokens, self._chances, strict=True):
            decision, _bracket, listed = self._words.decode_bytes(tokens).decode(errors="ignore").partition("[")
            captions = re.findall(r'"([^"]*)"', listed) or [listed[1:]]
            record = Record("true" in decision if self._of_pairs else None, captions)

            pieces = [self._words.decode_str([token]) for token in tokens]
            found.append((str(record), doubt_of(list(zip(pieces, chances, strict=True)), of_pairs=self._of_pairs)))
        return found
