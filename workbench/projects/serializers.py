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
        fields = ["name", "encoder", "synthetic", "created"]


class MemberInput(serializers.Serializer):
    name = serializers.CharField(max_length=80)
    role = serializers.ChoiceField(Role.choices)


class MemberOutput(serializers.Serializer):
    name = serializers.CharField(source="person.name")
    role = serializers.ChoiceField(Role.choices)


class InvitationOutput(MemberOutput):
    link = serializers.CharField(
        allow_null=True, help_text="A one-time sign-in link, if the account has never been used."
    )
