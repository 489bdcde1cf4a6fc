"""Builds real architectures at a tiny size with seeded random weights: `python -m tests.tiny_models FAMILY OUT...`.

Beside each encoder goes `expected.npz`: what stock transformers, and our torch backend in half precision, make of
`sample_images()` and `TEXTS`. It is a process of its own so that torch stays out of the one that has FAISS.
"""

import io
import sys
from pathlib import Path

import numpy as np

from retrieval.imagery.synthetic import scenes

TEXTS = ["a satellite image of storage tanks", "a satellite image of a river, with boats!"]
WORDS = "a satellite image of storage tanks river with boats forest houses farmland parking lot , !"
CHAT = (
    "{% for turn in messages %}{{ turn.role }}: {% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}<end_of_utterance>{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)
TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


def sample_images(family):
    # NaFlex keeps an image's shape where we square it, so only squares compare.
    sizes = [(256, 256), (40, 40)] if family == "siglip2" else [(256, 256), (250, 130), (41, 77)]
    return [image.resize(size) for (_, image), size in zip(scenes(len(sizes)), sizes, strict=True)]


def build(family, out):
    import torch
    import transformers

    torch.manual_seed(0)
    out.mkdir(parents=True, exist_ok=True)
    if family in ("dinov2", "bert", "idefics3"):
        for part in _captioner() if family == "idefics3" else _backbone(family):
            part.save_pretrained(out)
        return

    tokenizer = _sentencepiece(out) if family == "siglip" else _letters(family)
    config, processor = _architecture(family, tokenizer)

    model = transformers.AutoModel.from_config(config).eval()
    for part in (model, processor, tokenizer):
        part.save_pretrained(out)
    _write_expected(family, out, model, processor, tokenizer)


def _architecture(family, tokenizer):
    import transformers as t

    ends = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("bos", "eos", "pad")}
    text = {**TOWER, **ends, "vocab_size": len(tokenizer), "max_position_embeddings": 48}
    vision = {**TOWER, "image_size": 32, "patch_size": 8}
    if family == "clip":
        processor = t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32})
        return t.CLIPConfig(text_config=text, vision_config=vision, projection_dim=24), processor
    if family == "siglip":
        processor = t.SiglipImageProcessorPil(size={"height": 32, "width": 32})
        return t.SiglipConfig(text_config=text, vision_config=vision), processor

    config = t.Siglip2Config(text_config=text, vision_config={**TOWER, "num_patches": 16, "patch_size": 8})
    return config, t.Siglip2ImageProcessorPil(patch_size=8, max_num_patches=16)


def _backbone(family):
    import transformers as t

    if family == "dinov2":
        processor = t.BitImageProcessorPil(size={"shortest_edge": 36}, crop_size={"height": 32, "width": 32})
        return t.Dinov2Model(t.Dinov2Config(**TOWER, image_size=48, patch_size=8)), processor

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "house", "top", "bottom", "left", "right"]
    tokenizer = t.BertTokenizer(vocab={token: number for number, token in enumerate(tokens)})
    return t.BertModel(t.BertConfig(**TOWER, vocab_size=len(tokens))), tokenizer


def _captioner():
    """SmolVLM's architecture, with a token for each byte."""
    import tokenizers
    import transformers as t

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    core = tokenizers.Tokenizer(tokenizers.models.BPE({sign: number for number, sign in enumerate(alphabet)}, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    tokenizer = t.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end_of_utterance>", pad_token="<pad>")
    tokenizer.add_tokens(["<global-img>"], special_tokens=True)

    tile = {"longest_edge": 32}
    images = t.Idefics3ImageProcessorPil(size=tile, max_image_size=tile, do_image_splitting=False)
    processor = t.Idefics3Processor(images, tokenizer, image_seq_len=4, chat_template=CHAT)
    ends = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    config = t.Idefics3Config(
        text_config={**TOWER, **ends, "model_type": "llama", "vocab_size": len(tokenizer), "initializer_range": 0.2},
        vision_config={**TOWER, "image_size": 32, "patch_size": 8},
        **{"scale_factor": 2, "image_token_id": processor.image_token_id, "pad_token_id": tokenizer.pad_token_id},
    )
    return t.Idefics3ForConditionalGeneration(config), processor


def _letters(family):
    from transformers import CLIPTokenizer, Siglip2Tokenizer

    letters = sorted(set(WORDS) - {" "})
    if family == "siglip2":
        tokens = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "▁", *letters]
        vocabulary = {token: number for number, token in enumerate(tokens)}
        return Siglip2Tokenizer(vocab=vocabulary, merges=[], padding_side="right")  # as the published ones say

    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    return CLIPTokenizer(vocab={token: number for number, token in enumerate(tokens)}, merges=[])


def _sentencepiece(out):
    import sentencepiece
    from transformers import SiglipTokenizer

    trained = io.BytesIO()
    sentencepiece.set_min_log_level(2)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS.split() * 5), model_writer=trained, vocab_size=40, hard_vocab_limit=False
    )
    (out / "spiece.model").write_bytes(trained.getvalue())
    return SiglipTokenizer(str(out / "spiece.model"))


def _write_expected(family, out, model, processor, tokenizer):
    import torch

    from retrieval.encoders.conversion import convert
    from retrieval.encoders.encoder import Encoder
    from retrieval.encoders.torch_backend import TorchBackend

    images = sample_images(family)
    ids = tokenizer(TEXTS, padding="max_length", max_length=48, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        stock = model(input_ids=ids, **processor(images=images, return_tensors="pt"))

    (out / "half").mkdir()
    convert(out, out / "half", "cuda")
    half = Encoder(out / "half", TorchBackend(out, "cpu"))
    np.savez(
        out / "expected.npz",
        images=stock.image_embeds.numpy(),
        texts=stock.text_embeds.numpy(),
        half_images=half.encode_pixels([half.pixels(image) for image in images]),
        half_patches=half.encode_patches(half.pixels(images[0])),
        half_texts=np.stack([half.encode_prompt(text) for text in TEXTS]),
    )


if __name__ == "__main__":
    for family, out in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        build(family, Path(out))
