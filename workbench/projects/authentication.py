from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from workbench.projects.credentials import person_with_token
from workbench.projects.models import Person


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, None]:
        person = person_with_token(key)
        if person is None:
            raise AuthenticationFailed("This token is not known.")
        return person, None
