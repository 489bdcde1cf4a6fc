"""A checkpoint's two halves as plain torch modules. Both backends run these: one as they are, one converted."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from transformers import AutoModel

# Imported from its own module, since the top-level name asks for torchvision.
from transformers.models.auto.image_processing_auto import AutoImageProcessor


def load_model(folder: Path, dtype: torch.dtype) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return AutoModel.from_pretrained(folder, dtype=dtype, use_safetensors=True).eval()


def load_processor(folder: Path) -> Any:
    return AutoImageProcessor.from_pretrained(folder, backend="pil")


class ImageTower(nn.Module):
    """Takes bytes of shape (images, side, side, 3)."""

    def __init__(self, model: Any, processor: Any) -> None:
        super().__init__()
        self.vision = model.vision_model
        self.projection = getattr(model, "visual_projection", nn.Identity())
        self.takes_patches = model.config.model_type == "siglip2"
        self.patch_side = model.config.vision_config.patch_size
        self.mean = nn.Buffer(torch.tensor(processor.image_mean, dtype=model.dtype) * 255)
        self.spread = nn.Buffer(torch.tensor(processor.image_std, dtype=model.dtype) * 255)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        values = (pixels.to(self.mean.dtype) - self.mean) / self.spread
        pooled = self._pool_patches(values) if self.takes_patches else self._pool_image(values)
        return self.projection(pooled)

    def _pool_image(self, values: torch.Tensor) -> torch.Tensor:
        return self.vision(pixel_values=values.permute(0, 3, 1, 2)).pooler_output

    def _pool_patches(self, values: torch.Tensor) -> torch.Tensor:
        """SigLIP 2's NaFlex variant, given the square grid that its position table was learned on."""
        embeddings, patch = self.vision.embeddings, self.patch_side
        across = embeddings.position_embedding_size
        patches = values.reshape(-1, across, patch, across, patch, 3).transpose(2, 3)
        tokens = embeddings.patch_embedding(patches.reshape(-1, across * across, patch * patch * 3))

        hidden = self.vision.encoder(inputs_embeds=tokens + embeddings.position_embedding.weight).last_hidden_state
        return self.vision.head(self.vision.post_layernorm(hidden))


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


class _GivenRows(nn.Module):
    rows: torch.Tensor

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.rows
