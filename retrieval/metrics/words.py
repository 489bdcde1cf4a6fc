"""How alike a text and the captions of what it found are."""

from collections.abc import Collection, Sequence

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from retrieval.phrases import PLAIN_WORD


def likeness_of_words(texts: Sequence[str], found: Sequence[Collection[str]]) -> dict[str, float]:
    """BLEU-1, BLEU-4 and ROUGE-L of each text against the captions of the item that it found."""
    words = _Words()
    said = [" ".join(words.tokenize(text)) for text in texts]
    captions = [[" ".join(words.tokenize(text)) for text in some] or [""] for some in found]
    streams = [[some[at] if at < len(some) else None for some in captions] for at in range(max(map(len, captions)))]

    bleus = {
        f"bleu{order}": BLEU(tokenize="none", max_ngram_order=order).corpus_score(said, streams).score  # type: ignore[arg-type]
        for order in (1, 4)
    }
    rouge = RougeScorer(["rougeL"], tokenizer=words)
    longest = [rouge.score_multi(some, text)["rougeL"].fmeasure for text, some in zip(said, captions, strict=True)]
    return bleus | {"rouge_l": 100 * float(np.mean(longest))}


class _Words:
    """The library's own tokenizer drops Chinese."""

    def tokenize(self, text: str) -> list[str]:
        return PLAIN_WORD.findall(text.lower())
