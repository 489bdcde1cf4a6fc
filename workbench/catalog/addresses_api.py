"""Where remote STAC assets may be read from."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.catalog.addresses import allow, forbid
from workbench.catalog.models import AllowedAddress
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import require_owner


class AddressInput(serializers.Serializer):
    prefix = serializers.CharField(max_length=500, help_text="Such as https://example.org/imagery/.")


class AddressOutput(AddressInput):
    id = serializers.IntegerField()


class Addresses(ListView):
    @extend_schema(responses=AddressOutput(many=True))
    def get(self, request: Request) -> Response:
        """The addresses under which STAC files may name assets and links. For the site's owner."""
        require_owner(request)
        return paged_reply(request, AllowedAddress.objects.all(), AddressOutput)

    @extend_schema(request=AddressInput, responses={201: AddressOutput})
    def post(self, request: Request) -> Response:
        """Allows all that lies under an address, for every project. For the site's owner."""
        require_owner(request)
        return Response(AddressOutput(allow(**validated(AddressInput, request.data))).data, status=201)


class Address(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, address: int) -> Response:
        """Stops allowing an address. For the site's owner."""
        require_owner(request)
        forbid(prefix=get_object_or_404(AllowedAddress, id=address).prefix)
        return Response(status=204)
