"""A checkpoint's two halves as plain torch modules. Both backends run these: one as they are, one converted."""

from math import isqrt
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from transformers import AutoModel

# Imported from its own module, since the top-level name asks for torchvision.
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from retrieval.encoders.checkpoints import FAMILIES

NEARBY_PATCHES = 1.0  # the standard deviation of a patch's neighbourhood


def load_model(folder: Path, dtype: torch.dtype) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return AutoModel.from_pretrained(folder, dtype=dtype, use_safetensors=True).eval()


def load_processor(folder: Path) -> Any:
    return AutoImageProcessor.from_pretrained(folder, backend="pil")


def image_tower(model: Any, folder: Path) -> "Seeing":
    kind = ImageTower if model.config.model_type in FAMILIES else PlainImageTower
    return kind(model, load_processor(folder))


def text_tower(model: Any) -> "TextTower | SentenceTower":
    return TextTower(model) if model.config.model_type in FAMILIES else SentenceTower(model)


class Seeing(nn.Module):
    """Takes bytes of shape (images, side, side, 3)."""

    def __init__(self, model: Any, processor: Any) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(processor.image_mean, dtype=model.dtype) * 255)
        self.spread = nn.Buffer(torch.tensor(processor.image_std, dtype=model.dtype) * 255)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.with_patches(pixels)[0]

    def with_patches(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Also a vector for each patch, row by row."""
        raise NotImplementedError

    def _values(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.to(self.mean.dtype) - self.mean) / self.spread


class PlainImageTower(Seeing):
    """A vision transformer that knows no text."""

    def __init__(self, model: Any, processor: Any) -> None:
        super().__init__(model, processor)
        self.vision = model

    def with_patches(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = self.vision(pixel_values=self._values(pixels).permute(0, 3, 1, 2)).last_hidden_state
        # Class and register tokens come first.
        return tokens[:, 0], tokens[:, -((pixels.shape[1] // self.vision.config.patch_size) ** 2) :]


class ImageTower(Seeing):
    def __init__(self, model: Any, processor: Any) -> None:
        super().__init__(model, processor)
        self.vision = model.vision_model
        self.projection = getattr(model, "visual_projection", nn.Identity())
        self.family = model.config.model_type
        self.patch_side = model.config.vision_config.patch_size
        self.nearby = nn.Buffer(_nearby(self.vision.embeddings.num_patches).to(model.dtype))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        if self.family != "clip":
            return self.vision.head(self._siglip_tokens(pixels))
        return self.projection(self.vision(pixel_values=self._values(pixels).permute(0, 3, 1, 2)).pooler_output)

    def with_patches(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """A patch's vector is the tower's output, were it to attend only near there."""
        if self.family != "clip":
            tokens = self._siglip_tokens(pixels)
            patches = self.vision.head((self.nearby @ tokens).flatten(0, 1)[:, None])
            return self.vision.head(tokens), patches.unflatten(0, tokens.shape[:2])

        # CLIP has no head. Its last layer's values stand in, as in MaskCLIP (Zhou, Loy and Dai, 2022).
        *layers, last = self.vision.encoder.layers
        hidden = self.vision.pre_layrnorm(self.vision.embeddings(self._values(pixels).permute(0, 3, 1, 2)))
        for layer in layers:
            hidden = layer(hidden, None)
        values = last.self_attn.out_proj(last.self_attn.v_proj(self.nearby @ last.layer_norm1(hidden)[:, 1:]))
        whole = last(hidden, None)[:, 0]
        return self.projection(self.vision.post_layernorm(whole)), self.projection(self.vision.post_layernorm(values))

    def _siglip_tokens(self, pixels: torch.Tensor) -> torch.Tensor:
        hidden = self.vision.encoder(inputs_embeds=self._siglip_embeddings(self._values(pixels))).last_hidden_state
        return self.vision.post_layernorm(hidden)

    def _siglip_embeddings(self, values: torch.Tensor) -> torch.Tensor:
        embeddings, patch = self.vision.embeddings, self.patch_side
        if self.family == "siglip":
            return embeddings(values.permute(0, 3, 1, 2))

        # SigLIP 2's NaFlex variant, given the square grid that its position table was learned on.
        across = embeddings.position_embedding_size
        patches = values.reshape(-1, across, patch, across, patch, 3).transpose(2, 3)
        tokens = embeddings.patch_embedding(patches.reshape(-1, across * across, patch * patch * 3))
        return tokens + embeddings.position_embedding.weight


class ImageAndPatches(nn.Module):
    """Both uses of the image tower in one graph, so that its weights are stored once."""

    def __init__(self, tower: Seeing) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.tower.with_patches(pixels)


class TextTower(nn.Module):
    """Takes token ids and their rows of the token table, which is most of a multilingual model and stays outside."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.text = model.text_model
        self.projection = getattr(model, "text_projection", nn.Identity())
        self.token_table = self.text.embeddings.token_embedding.weight.detach().cpu()
        self.text.embeddings.token_embedding = _GivenRows()

    def forward(self, ids: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        self.text.embeddings.token_embedding.rows = rows
        return self.projection(self.text(input_ids=ids).pooler_output)


class SentenceTower(nn.Module):
    """A text encoder that knows no images. It takes what `TextTower` does, and gives the mean of its tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.text = model
        self.token_table = model.get_input_embeddings().weight.detach().cpu()

    def forward(self, ids: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        is_word = (ids != self.text.config.pad_token_id).to(rows.dtype)
        tokens = self.text(inputs_embeds=rows, attention_mask=is_word).last_hidden_state
        return (tokens * is_word[..., None]).sum(dim=1) / is_word.sum(dim=1, keepdim=True)


class _GivenRows(nn.Module):
    rows: torch.Tensor

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.rows


def _nearby(patches: int) -> torch.Tensor:
    """For each patch of a square grid, Gaussian weights on all patches."""
    steps = torch.arange(isqrt(patches), dtype=torch.float32)
    places = torch.cartesian_prod(steps, steps)
    return torch.softmax(-0.5 * (torch.cdist(places, places) / NEARBY_PATCHES) ** 2, dim=-1)
