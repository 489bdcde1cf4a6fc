"""A model's figures as the commands print them."""

from typing import Any


def described(figures: dict[str, Any]) -> str:
    recalls = "/".join(f"{value:.1f}" for value in figures["text_to_item"].values())
    sizes = f"for {figures['texts']} texts and {figures['items']} items"
    words = f"R@1/5/10 {recalls}, mean {figures['mean_recall']:.1f}, {sizes}."

    seeds = figures.get("over_seeds")
    if not seeds or seeds["seeds"] < 2:
        return words
    return words + " Over {seeds} seeds: {mean:.1f} ± {spread:.1f}.".format(
        seeds=seeds["seeds"], **seeds["mean_recall"]
    )
