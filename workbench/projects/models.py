import hmac
import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy

from retrieval.wording import _, unpacked
from workbench.wording import translated


class People(BaseUserManager["Person"]):
    def get_by_natural_key(self, username: str | None) -> Person:
        return self.get(name__iexact=username)


class Person(AbstractBaseUser):
    name = models.CharField(max_length=80, unique=True)
    # The owner runs the server: an admin of every project, and the only one who may name a path on it.
    is_owner = models.BooleanField(default=False)
    joined = models.DateTimeField(auto_now_add=True)
    # Only this project's admins may reset the password. Any admin can add any name to their own project.
    first_project = models.ForeignKey("Project", models.SET_NULL, null=True, related_name="+")
    # One of settings.LANGUAGES. Until they choose, their browser does.
    language = models.CharField(max_length=16, default="")

    USERNAME_FIELD = "name"
    objects = People()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="person_name_in_any_case")]


class Project(models.Model):
    name = models.CharField(max_length=80, unique=True)
    encoder = models.TextField()
    synthetic = models.BooleanField(default=False)
    of_pairs = models.BooleanField(default=False)  # its items are before/after pairs, and not single chips
    salt = models.UUIDField(default=uuid.uuid4)  # of its pseudonyms. It is in backups, and in no export
    licence = models.TextField(default="")  # of its imagery, as the last export gave it
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="project_name_in_any_case")]

    def pseudonym_of(self, person_id: int) -> str:
        """The same in all of this project's exports, and another in any other's."""
        return f"person-{hmac.digest(self.salt.bytes, f'{self.id} {person_id}'.encode(), 'sha256').hex()[:8]}"


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    ANNOTATOR = "annotator", gettext_lazy("Annotator")
    EXPERT = "expert", gettext_lazy("Expert")
    ADMIN = "admin", gettext_lazy("Admin")

    def covers(self, other: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(other)


# As they stand in a sentence.
ROLE_WORDS: dict[str, str] = {Role.ANNOTATOR: _("annotator"), Role.EXPERT: _("expert"), Role.ADMIN: _("admin")}


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    person = models.ForeignKey(Person, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "person"], name="one_role_in_a_project")]


class Secret(models.Model):
    """Only a digest is kept, so a copy of the database lets nobody in."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class SignInLink(Secret):
    pass


class Token(Secret):
    name = models.CharField(max_length=80, default="")
    last_used = models.DateField(null=True)


class Guess(models.Model):
    """A recent attempt to sign in that has not succeeded."""

    name = models.CharField(max_length=64)
    address = models.TextField()
    created = models.DateTimeField(auto_now_add=True)


class Change(models.Model):
    """Only ever added."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    # In English, with %(name)s for each of the details, so that each reader gets their own language.
    pattern = models.TextField()
    details = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def words(self) -> str:
        return translated(_(self.pattern, **{name: unpacked(detail) for name, detail in self.details.items()}))
