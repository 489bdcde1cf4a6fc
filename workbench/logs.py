import logging
import re


class WithoutLinks(logging.Filter):
    """Django logs the path of a request that fails, and a sign-in link that failed has not been spent."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = re.sub(r"/sign-in/[^/\s]+", "/sign-in/...", record.getMessage()), None
        vars(record).pop("request", None)
        return True
