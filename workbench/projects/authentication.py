from django.utils.translation import activate, gettext
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from workbench.projects.credentials import person_with_token
from workbench.projects.models import Person


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, None]:
        person = person_with_token(key)
        if person is None:
            raise AuthenticationFailed(gettext("This token is not known."))
        if person.language:
            activate(person.language)  # until SpeaksTheirLanguage ends the request
        return person, None
