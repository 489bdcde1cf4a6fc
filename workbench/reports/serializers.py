from datetime import date

from django.utils.translation import gettext
from rest_framework import serializers

from retrieval.reports.periods import Question

QUESTIONS = "`written`: the report's date is needed. `order`: a date such as 03/04 could be either of two."


class AnswersInput(serializers.Serializer):
    written = serializers.DateField(required=False, allow_null=True, help_text="The report's date.")
    day_first = serializers.BooleanField(required=False, allow_null=True, help_text="Whether 03/04 is 3 April.")

    def validate_written(self, written: date | None) -> date | None:
        if written and not 1900 <= written.year < 2100:
            raise serializers.ValidationError(gettext("Give a year from 1900 to 2099."))
        return written


class ReportsInput(AnswersInput):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class MentionOutput(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True)
    thing = serializers.CharField()
    seen = serializers.BooleanField(help_text="False if the sentence says that it was absent.")
    conditions = serializers.DictField(help_text="In the shape of one of a search's contexts.")
    question = serializers.CharField(source="open_question", help_text=f"Why it has no date, or empty. {QUESTIONS}")
    dropped = serializers.BooleanField()


class SentenceOutput(serializers.Serializer):
    text = serializers.CharField()
    mentions = MentionOutput(many=True)


class ReportOutput(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True)
    name = serializers.CharField()
    written = serializers.DateField(allow_null=True)
    day_first = serializers.BooleanField(allow_null=True)
    questions = serializers.ListField(
        child=serializers.ChoiceField([question.value for question in Question]), help_text=QUESTIONS
    )


class WholeReportOutput(ReportOutput):
    sentences = SentenceOutput(many=True)


class OutcomeOutput(serializers.Serializer):
    name = serializers.CharField()
    report = ReportOutput(allow_null=True)
    is_new = serializers.BooleanField()
    problem = serializers.CharField(help_text="Why the file was not added, or empty.")


class OutcomesOutput(serializers.Serializer):
    files = OutcomeOutput(many=True)
