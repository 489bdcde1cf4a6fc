from typing import Any

from django.utils.translation import gettext
from rest_framework import serializers

from retrieval.phrases import key_of
from retrieval.reports.glossaries import split_words
from workbench.thesaurus.models import Entry

MAX_WORD = 200
MAX_SYNONYMS = 100


class Word(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_WORD, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        word = " ".join(super().to_internal_value(data).split())
        if not key_of(word):
            raise serializers.ValidationError(gettext("Give a word, with letters or digits."))
        return word


class Synonyms(serializers.ListField):
    """A form gives them as one text."""

    child = Word()

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value(split_words(data) if isinstance(data, str) else data)


class EntryInput(serializers.Serializer):
    term = Word(help_text="What an expert calls it.")
    synonyms = Synonyms(default=list, max_length=MAX_SYNONYMS, help_text="Lay words, and other languages.")
    circumstances = serializers.CharField(
        default="", allow_blank=True, max_length=500, help_text='What goes with it, such as "humidity above 80".'
    )


class EntryOutput(serializers.ModelSerializer):
    synonyms = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Entry
        fields = ["id", "term", "synonyms", "circumstances"]


class GlossaryInput(serializers.Serializer):
    file = serializers.FileField(help_text="A table with the columns term, synonyms and, if wanted, circumstances.")


class ThesaurusImportOutput(serializers.Serializer):
    added = serializers.IntegerField()
    extended = serializers.IntegerField(help_text="Terms that were there, and gained something.")
