from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext
from rest_framework import serializers

from workbench.captioning.choices import TUNED
from workbench.captioning.models import Endpoint, Miss
from workbench.jobs.api import JobOutput
from workbench.search.conditions import Number

MOST_SAMPLED, MOST_MONEY, MAX_INSTRUCTIONS = 100_000, 10**9, 20_000


class MayBeEmpty(serializers.Field):
    """A form sends a field that was left empty as an empty text."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default=None, allow_null=True, **kwargs)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(None if data == "" else data)


class Count(MayBeEmpty, serializers.IntegerField): ...


class Amount(MayBeEmpty, Number): ...


class EndpointInput(serializers.Serializer):
    name = serializers.SlugField(max_length=64, allow_unicode=True, help_text="What runs call it.")
    address = serializers.CharField(max_length=1000, help_text="Such as https://api.example.org/v1.")
    model = serializers.CharField(max_length=200, help_text="As the server names it.")
    key = serializers.RegexField(
        r"^[!-~]*\Z", default="", allow_blank=True, max_length=4000, help_text="It is never shown again."
    )
    input_price = Number(min_value=0, max_value=MOST_MONEY, help_text="For a million tokens. 0 for your own server.")
    output_price = Number(min_value=0, max_value=MOST_MONEY, help_text="Likewise.")
    cached_price = Amount(min_value=0, max_value=MOST_MONEY, help_text="By default, the input's.")

    def validate_name(self, name: str) -> str:
        if TUNED.fullmatch(name.casefold()):
            raise serializers.ValidationError(gettext("Tuned captioners have names like this. Choose another."))
        return name

    def validate_address(self, address: str) -> str:
        """An address is shown to admins, so it may hold no secret."""
        try:
            parts = urlsplit(address)
            is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_plain = False
        if not is_plain or any(sign in "@?#" or sign.isspace() for sign in address):
            raise serializers.ValidationError(
                gettext("Give an address such as https://api.example.org/v1, with no password or key in it.")
            )
        return address.rstrip("/").removesuffix("/chat/completions")


class EndpointOutput(serializers.ModelSerializer):
    class Meta:
        model = Endpoint
        fields = ["id", "name", "address", "model", "input_price", "cached_price", "output_price"]


class InstructionsInput(serializers.Serializer):
    instructions = serializers.CharField(allow_blank=True, max_length=MAX_INSTRUCTIONS, help_text="Empty: the usual.")


class CaptioningOutput(InstructionsInput):
    models = serializers.ListField(child=serializers.CharField(), help_text="Those that an admin may choose.")


class DiscardInput(serializers.Serializer):
    model = serializers.CharField(max_length=1000, help_text="As its captions are marked.")


class DiscardOutput(serializers.Serializer):
    discarded = serializers.IntegerField()


class ForecastInput(serializers.Serializer):
    model = serializers.CharField(max_length=1000, help_text="An endpoint, captioner-N, a hub name or a folder.")
    sample = Count(min_value=1, max_value=MOST_SAMPLED, help_text="Until it has captioned this many. By default, all.")


class RunInput(ForecastInput):
    cap = Amount(min_value=1e-6, max_value=MOST_MONEY, help_text="The most to spend. By default, the forecast's.")
    send_to = serializers.CharField(default="", allow_blank=True, help_text="The forecast's, to agree to it.")


class ForecastOutput(serializers.Serializer):
    model = serializers.CharField()
    items = serializers.IntegerField()
    images = serializers.IntegerField()
    side = serializers.IntegerField(help_text="The most pixels across.")
    send_to = serializers.CharField(help_text="The host that the images go to. Empty if they stay here.")
    cost = serializers.FloatField()
    cap = serializers.FloatField(allow_null=True)


class RunOutput(serializers.Serializer):
    id = serializers.IntegerField(source="run.id")
    created = serializers.DateTimeField(source="run.created")
    model = serializers.CharField(source="run.model")
    sent_to = serializers.CharField(source="run.host")
    sample = serializers.IntegerField(source="run.sample", allow_null=True)
    total = serializers.IntegerField(source="run.total")
    done = serializers.IntegerField(source="run.done")
    missed = serializers.IntegerField(source="run.missed")
    cap = serializers.FloatField(source="run.cap", allow_null=True)
    cost = serializers.FloatField(source="run.cost", help_text="With the most that unanswered requests can come to.")
    input_tokens = serializers.IntegerField(source="run.input_tokens")
    output_tokens = serializers.IntegerField(source="run.output_tokens")
    cached_share = serializers.FloatField(source="run.cached_share", help_text="Of the input, in percent.")
    job = JobOutput()


class RunMissOutput(serializers.ModelSerializer):
    name = serializers.CharField(source="item.name")

    class Meta:
        model = Miss
        fields = ["item", "name", "problem"]
