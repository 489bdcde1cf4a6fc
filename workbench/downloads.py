from typing import Any

from rest_framework.request import Request
from rest_framework.views import APIView


class DownloadView(APIView):
    """Answers with a file, so an Accept header that leaves out JSON is no reason to refuse."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
