"""Short names for the causes of dispute."""

from django.utils.translation import gettext_lazy as _

from labeling.consensus import Cause

CAUSES: dict[str, object] = {
    Cause.SPLIT: _("Votes differ"),
    Cause.UNSURE: _("People are unsure"),
    Cause.TWIN: _("Look-alikes differ"),
    Cause.LEARNER: _("Other labels speak against it"),
    Cause.FLAG: _("Flagged by an annotator"),
    Cause.CLASSES: _("In two classes"),
    Cause.IMPORT: _("An import differs"),
}
