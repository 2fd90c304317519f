"""The language model's configuration. Each setting is a DAYLOOM_LLM_ environment variable."""

from typing import Annotated, Self

from pydantic import AnyHttpUrl, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from dayloom.errors import InputError


class LlmSettings(BaseSettings):
    """docs/models/labeler.md explains each of these."""

    model_config = SettingsConfigDict(
        env_prefix="DAYLOOM_LLM_", env_ignore_empty=True, str_strip_whitespace=True
    )

    url: AnyHttpUrl
    model: str
    key: Annotated[str, Field(pattern=r"^[!-~]+$", repr=False)] = "none"
    batch_size: Annotated[int, Field(ge=1, le=100)] = 20
    concurrency: PositiveInt = 4
    timeout_seconds: PositiveFloat = 60.0
    calls_per_hour: PositiveInt = 200
    tokens_per_pattern: PositiveInt = 200
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()  # type: ignore[call-arg]
        except ValidationError as error:
            fault = error.errors()[0]
            name = f"DAYLOOM_LLM_{str(fault['loc'][0]).upper()}"
            cause = "it must be set too" if fault["type"] == "missing" else fault["msg"]
            raise InputError(f"setting {name}: {cause}") from None
