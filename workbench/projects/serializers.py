from django.conf import settings
from rest_framework import serializers

from workbench.projects.models import Project, Role


class ProjectInput(serializers.Serializer):
    name = serializers.CharField(default="", allow_blank=True, max_length=80, help_text="Made up if it is left out.")
    encoder = serializers.CharField(
        default="", allow_blank=True, max_length=1000, help_text="A CLIP or SigLIP checkpoint, by hub name or folder."
    )


class ProjectOutput(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["name", "encoder", "synthetic", "of_pairs", "created"]


class LanguageInput(serializers.Serializer):
    language = serializers.ChoiceField(
        settings.LANGUAGES, allow_blank=True, help_text="Blank follows `Accept-Language`, and else is English."
    )


class PersonOutput(LanguageInput):
    name = serializers.CharField()


class RoleInput(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)


class MemberInput(RoleInput):
    name = serializers.CharField(max_length=80)


class MemberOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="person.name")
    role = serializers.ChoiceField(Role.choices)


class InvitationOutput(MemberOutput):
    link = serializers.CharField(
        allow_null=True, help_text="A one-time sign-in link, if the account has never been used."
    )


class LinkOutput(serializers.Serializer):
    link = serializers.CharField(help_text="It works once, within a week.")


class TokenInput(serializers.Serializer):
    name = serializers.CharField(default="", allow_blank=True, max_length=80, help_text="What it is for.")


class TokenOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created = serializers.DateTimeField()
    last_used = serializers.DateField(allow_null=True)


class NewTokenOutput(TokenOutput):
    token = serializers.CharField(help_text="It is not shown again.")


class ChangeOutput(serializers.Serializer):
    created = serializers.DateTimeField()
    person = serializers.CharField(source="person.name", allow_null=True, help_text="Null for a command.")
    words = serializers.CharField()
