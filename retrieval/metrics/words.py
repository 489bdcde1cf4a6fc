"""How alike a text and the captions of what it found are."""

from collections.abc import Collection, Sequence
from statistics import fmean
from types import SimpleNamespace

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from retrieval.phrases import PLAIN_WORD


def likeness_of_words(texts: Sequence[str], found: Sequence[Collection[str]]) -> dict[str, float]:
    """BLEU-1, BLEU-4 and ROUGE-L of each text against the captions of the item that it found."""
    said = [" ".join(words_in(text)) for text in texts]
    captions = [[" ".join(words_in(text)) for text in some] or [""] for some in found]
    streams = [[some[at] if at < len(some) else None for some in captions] for at in range(max(map(len, captions)))]

    bleus = {
        f"bleu{order}": BLEU(tokenize="none", max_ngram_order=order).corpus_score(said, streams).score  # type: ignore[arg-type]
        for order in (1, 4)
    }
    return bleus | {"rouge_l": rouge_l(said, captions)}


def rouge_l(texts: Sequence[str], others: Sequence[Sequence[str]]) -> float:
    """The mean, in percent, of each text against the nearest of its others."""
    rouge = RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=words_in))  # Its own drops Chinese.
    return 100 * fmean(rouge.score_multi(own, text)["rougeL"].fmeasure for text, own in zip(texts, others, strict=True))


def words_in(text: str) -> list[str]:
    return PLAIN_WORD.findall(text.lower())
