"""One OpenAI-compatible endpoint, and the ways in which such endpoints differ."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from dayloom_labeler.settings import LlmSettings

_ALLOWED_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
)
# OpenAI's reasoning models refuse both. Ollama reads no token limit but `max_tokens`.
_OPTIONAL_PARAMETERS = ("max_tokens", "temperature")


class Endpoint:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._refused: frozenset[str] = frozenset()
        url = urlsplit(str(settings.url))
        # The client would add its path after the query, so it is given the two apart.
        self._query = dict(parse_qsl(url.query, keep_blank_values=True))
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        http = openai.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [self._own_headers_only]}
        )
        self._client = openai.OpenAI(
            base_url=url._replace(path=path, query="", fragment="").geturl(),
            default_query=self._query,
            api_key=settings.key,
            max_retries=0,
            http_client=http,
        )

    def complete(self, *, most_tokens: int, **parameters: Any) -> Any:
        """A chat completion. An optional parameter that is refused is left out from then on."""
        while True:
            optional = self._optional_parameters(most_tokens)
            try:
                return self._client.chat.completions.create(
                    model=self._settings.model, **optional, **parameters
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                sent = optional.keys() & _OPTIONAL_PARAMETERS
                refused = {name for name in sent if name in error.message}
                if not refused:
                    raise
                self._refused |= refused

    def _optional_parameters(self, most_tokens: int) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        parameters: dict[str, Any] = {limit: most_tokens}
        if "temperature" not in self._refused:
            parameters["temperature"] = self._settings.temperature
        return parameters

    def _own_headers_only(self, request: Any) -> None:
        """The client adds ids and headers from OPENAI_ variables, which are another service's."""
        for name in {name.lower() for name in request.headers} - _ALLOWED_HEADERS:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._settings.key}"
        if "api-version" in self._query:  # Azure's classic URLs take a key in this header.
            request.headers["api-key"] = self._settings.key
