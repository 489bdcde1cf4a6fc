"""What a captioner says of one item. A single image's record has no decision."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from retrieval.captioning.asking import MOST_CAPTIONS, Record
from retrieval.errors import InputError
from retrieval.wording import _

LONGEST_CAPTION = 500


def _one_line(text: str) -> str:
    if not any(map(str.isalnum, text)) or "\0" in text:
        raise ValueError("a caption needs words")
    return " ".join(text.split())


Captions = Annotated[
    list[Annotated[str, Field(max_length=LONGEST_CAPTION), AfterValidator(_one_line)]],
    Field(min_length=1, max_length=MOST_CAPTIONS),
]


class OfImage(BaseModel):
    model_config = ConfigDict(strict=True, json_schema_extra={"additionalProperties": False})

    captions: Captions


class OfPair(BaseModel):
    model_config = OfImage.model_config

    durable_change: bool
    captions: Captions


def schema_for(*, of_pairs: bool) -> dict[str, Any]:
    return (OfPair if of_pairs else OfImage).model_json_schema()


def read_record(reply: str, *, of_pairs: bool) -> Record:
    """Code fences and other words around the JSON are passed over."""
    try:
        found = (OfPair if of_pairs else OfImage).model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(_("The answer is not a valid record: %(cause)s", cause=cause)) from None
    return Record(getattr(found, "durable_change", None), list(dict.fromkeys(found.captions)))
