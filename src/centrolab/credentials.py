"""Keep the credentials in a URI out of logs, tags and stored configs."""

import re

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_QUERY_SECRET = re.compile(r"([?&][\w-]*(?:password|token|secret|key)=)[^&\s'\"]+", re.IGNORECASE)


def redact(text: str) -> str:
    return _QUERY_SECRET.sub(r"\1***", _USER_INFO.sub("***@", text))
