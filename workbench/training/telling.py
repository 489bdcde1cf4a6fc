"""A model's figures as the commands print them."""

from typing import Any

DIRECTIONS = {"text_to_item": "", "item_to_text": ", and from the images "}


def described(figures: dict[str, Any]) -> str:
    said = []
    if "base" in figures:
        said.append(f"{_of_captions(figures['own'])} Its base: {_of_captions(figures['base'])}")
    if "mean_recall" in figures:
        recalls = "".join(lead + _recalls(figures[name]) for name, lead in DIRECTIONS.items() if name in figures)
        sizes = f"for {figures['texts']} texts and {figures['items']} items"
        said.append(f"R@1/5/10 {recalls}, mean {figures['mean_recall']:.1f}, {sizes}.")

    if (seeds := figures.get("over_seeds")) and seeds["seeds"] > 1:
        said.append(
            "Over {seeds} seeds: {mean:.1f} ± {spread:.1f}.".format(seeds=seeds["seeds"], **seeds["mean_recall"])
        )
    if "speed" in figures:
        said.append(
            "It is {speed:.1f} times as fast as its teacher, and agrees with it {agreement:.0f}%.".format(**figures)
        )
    if unreviewed := figures.get("unreviewed"):
        said.append(f"{unreviewed} of the right answers are a model's, which nobody has reviewed.")
    return " ".join(said)


def outcome(figures: dict[str, Any], number: int) -> str:
    if "base" in figures:
        return f"`caption PROJECT --model captioner-{number}` has it caption the rest."
    if "speed" in figures:
        return f"`encoder PROJECT --student {number}` makes it the encoder, and deletes the search's trained models."
    if figures.get("untaught", {}).get("forgets"):
        return "It is kept, and not in use: it does worse on searches that it was not trained on."

    rival = figures["against"]
    other = f"model {rival['version']}" if rival["version"] else "the untrained search"
    state = "It is now in use" if figures["did_better"] else "It is kept, and not in use"
    return f"{state}: {other} has a mean recall of {rival['mean_recall']:.1f}."


def _recalls(found: dict[str, float]) -> str:
    """By name, since PostgreSQL keeps no order."""
    return "/".join(f"{found[name]:.1f}" for name in ("r1", "r5", "r10"))


def _of_captions(figures: dict[str, Any]) -> str:
    decision = "accuracy {accuracy:.1f}, balanced {balanced_accuracy:.1f}, F1 {f1:.1f}; on changed pairs "
    words = (
        "token F1 {token_f1:.1f}, ROUGE-L {rouge_l:.1f}, CIDEr {cider:.1f}, {captions:.1f} captions for {items} items."
    )
    if "changed" not in figures:
        return words.format(**figures["all"])
    return decision.format(**figures) + words.format(**figures["changed"])
