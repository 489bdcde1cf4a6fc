"""Which options each method takes, and what they are when nobody says."""

from typing import Any

from retrieval.captioning import lessons as captioning
from retrieval.captioning.lessons import CAPTIONER
from retrieval.captioning.sources import DEFAULT_CAPTIONER
from retrieval.fusion import DEFAULT_MODULE, MODULES
from retrieval.learning.lessons import EPOCHS, EXPERTS, HEADS, LORA, METHODS, STUDENT, Plan
from retrieval.training.examples import Recipe
from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.models import Project

TEXTS_READ = 1000  # of the training split's. The rest are learned by their words

FOR_PAIRS = {
    **{"epochs": Recipe.epochs, "seeds": Recipe.seeds, "grid": None, "tuning_epochs": 0},
    **{"image_backbone": "", "text_backbone": ""},
}
FOR_HEADS = {"seeds": 1, "texts": TEXTS_READ, "loss": Plan.loss, "uncertainty": False, "alignment": False}
FOR_IMAGES: dict[str, dict[str, Any]] = {
    HEADS: FOR_HEADS,
    EXPERTS: FOR_HEADS | {"uncertainty": True, "distillation": True, "cross_modal": True},
    LORA: FOR_HEADS | {"distillation": False},
    STUDENT: {"seeds": 1},
}


def settled(project: Project, asked: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The method, and all of its options."""
    given, methods = dict(asked), [*(MODULES if project.of_pairs else METHODS), CAPTIONER]
    method = given.pop("method", DEFAULT_MODULE if project.of_pairs else HEADS)
    if method not in methods:
        raise Refusal(_("The methods for this project are %(methods)s.", methods=", ".join(methods)))

    usual = _usual(project, method)
    if unknown := given.keys() - usual.keys():
        raise Refusal(_("The method %(method)s has no option %(name)s.", method=method, name=min(unknown)))

    is_tuning = given.get("tuning_epochs") or method in (EXPERTS, LORA, STUDENT, CAPTIONER)
    if is_tuning and given.setdefault("seeds", 1) > 1:
        raise Refusal(_("Tuning takes one seed, since each would need its own backbones."))
    return method, usual | given


def _usual(project: Project, method: str) -> dict[str, Any]:
    if method == CAPTIONER:
        return {"seeds": 1, "epochs": captioning.EPOCHS, "base": DEFAULT_CAPTIONER}
    return FOR_PAIRS if project.of_pairs else FOR_IMAGES[method] | {"epochs": EPOCHS[method]}
