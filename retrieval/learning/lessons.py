"""What a training on single images is given. It is given nothing else, so nothing else can leak into it."""

from dataclasses import dataclass

import numpy as np

from retrieval.training.examples import Arrays, Settings

HEADS, EXPERTS, LORA, STUDENT = METHODS = "heads", "experts", "lora", "student"
EPOCHS = {HEADS: 7, EXPERTS: 1, LORA: 1, STUDENT: 10}
LOSSES = ("infonce", "fixed", "rising", "falling")
HEADS_BATCH, LEAST_STEPS, MOST_STEPS_AN_EPOCH = 256, 100, 100
EXPERT_COUNT = 4
TAUGHT = "taught.npy"  # what the experts make of the images that they learned from
STUDENT_START = "timm/mobilenetv2_100.ra_in1k"
ATTENDED_IMAGES = 512  # of which the student is shown where its teacher attends


@dataclass(frozen=True)
class Plan(Settings):
    method: str = HEADS
    epochs: int = EPOCHS[HEADS]
    seeds: int = 1
    loss: str = LOSSES[0]
    uncertainty: bool = False
    alignment: bool = False
    distillation: bool = False
    cross_modal: bool = False  # whether the routers ever see the other side
    encoder: str = ""
    start: str = ""  # the folder of the weights that a student starts from


@dataclass(frozen=True)
class Lessons(Arrays):
    images: np.ndarray  # (images, dimensions), from the encoder
    texts: np.ndarray  # (texts, dimensions). One that the encoder had no time to read is all zeros
    slots: np.ndarray  # (texts, words), as `slots_of` gives them
    links: np.ndarray  # rows of an image and a text that it matches
    rejections: np.ndarray  # rows of an image and a text that it does not
    others: np.ndarray  # vectors from all over the archive, but for those that are held out
    sensors: np.ndarray  # a number from 0 for each of those
    # Texts that nobody has labelled, and whose ranking should stay.
    common: np.ndarray
    common_slots: np.ndarray


@dataclass(frozen=True)
class Pictures(Arrays):
    """What a student is given."""

    pixels: np.ndarray  # (images, side, side, 3), as its teacher sees them
    vectors: np.ndarray  # its teacher's


def heads_steps(images: int, epochs: int) -> int:
    """A few images get more epochs than asked for, and very many get fewer."""
    return max(epochs * min(round(images / HEADS_BATCH), MOST_STEPS_AN_EPOCH), LEAST_STEPS)
