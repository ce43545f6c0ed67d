"""HTTP for the services whose makers publish no Python client: patient with rate limits, and bounded in size."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

import requests

from kpi.context.markdown import shorten
from kpi.errors import KpiError

ATTEMPTS = 5
LONGEST_WAIT = 300
TIMEOUT_SECONDS = 30
MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes
    next_url: str | None

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError:
            raise KpiError(
                "The answer is not JSON. Check the url: a login page or a proxy may have answered."
            ) from None


class Web:
    """`advice` says, for a status code, what the user should check."""

    def __init__(self, authorization: str | None = None, advice: Mapping[int, str] = {}) -> None:
        self._advice = advice
        self._credential = authorization.split()[-1] if authorization else None
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "kpi-agent"
        if authorization:
            # As `auth`, it is not replaced by a login in ~/.netrc, and is dropped on a redirect to another host.
            def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
                request.headers["Authorization"] = authorization
                return request

            self._session.auth = sign

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._session.close()

    def get(self, url: str, query: Mapping[str, Any] = {}, headers: Mapping[str, str] = {}) -> Reply:
        # Only the host is ever shown: the rest of a private feed's address is a secret.
        host = urlsplit(url).hostname
        for attempt in range(1, ATTEMPTS + 1):
            try:
                reply = self._once(url, query, headers)
            except requests.RequestException as error:
                if attempt >= 2:
                    cause = type(error).__name__
                    raise KpiError(
                        f"Can't get an answer from {host} ({cause}). Check the url and the network."
                    ) from None
                time.sleep(1)
                continue
            wait = _wait(reply, attempt)
            if wait is None:
                break
            if wait > LONGEST_WAIT or attempt == ATTEMPTS:
                raise KpiError(f"{host} is limiting requests, and asks for {wait:.0f} s more. Run this again later.")
            time.sleep(wait)
        if reply.status >= 400:
            advice = self._advice.get(reply.status, "Try again later." if reply.status >= 500 else "Check the url.")
            raise KpiError(f"{host} answered {reply.status}{_complaint(reply, self._credential)}. {advice}")
        return reply

    def _once(self, url: str, query: Mapping[str, Any], headers: Mapping[str, str]) -> Reply:
        with self._session.get(url, params=query, headers=headers, timeout=TIMEOUT_SECONDS, stream=True) as response:
            content = bytearray()
            for chunk in response.iter_content(1 << 16):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise KpiError(f"The answer is over {MAX_BYTES // 10**6} MB, the limit. Check the url.")
            link = response.links.get("next", {}).get("url")
            return Reply(response.status_code, response.headers, bytes(content), link and next_page(url, link))


def next_page(url: str, link: str) -> str:
    following = urljoin(url, link)
    if urlsplit(following)[:2] != urlsplit(url)[:2]:
        raise KpiError(f"The next page is on another host than {urlsplit(url).hostname}. Set the url to that host.")
    return following


def _wait(reply: Reply, attempt: int) -> float | None:
    """The seconds to wait before asking again, or None if that wouldn't help."""
    if reply.status not in (403, 429, 502, 503, 504):
        return None
    if asked := reply.headers.get("Retry-After"):
        try:
            return float(asked) if asked.isdigit() else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
        except ValueError:
            pass
    reset = reply.headers.get("X-RateLimit-Reset", "")
    if reply.headers.get("X-RateLimit-Remaining") == "0" and reset.isdigit():
        return max(int(reset) - time.time(), 0) + 1
    if reply.status == 429 or b"rate limit" in reply.content[:1000]:
        return 60 * 2.0 ** (attempt - 1)
    return 2.0**attempt if reply.status >= 500 and attempt < 3 else None


def _complaint(reply: Reply, credential: str | None) -> str:
    """What the server said. It may quote the request, whose credential can be an encoded form of the token."""
    try:
        said = json.loads(reply.content)
        message = said.get("message") or " ".join(said["errorMessages"])
        return f" ({shorten(message.replace(credential, '…') if credential else message, 1000)})"
    except (ValueError, KeyError, AttributeError, TypeError):
        return ""
