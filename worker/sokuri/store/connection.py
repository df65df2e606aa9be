"""The Redis client, and its failures in words that hold no password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from sokuri import settings
from sokuri.errors import SokuriError


class Overtaken(Exception):
    """Someone else wrote first, so what was read before the write no longer holds."""


def connect(where: settings.Redis) -> redis.Redis:
    """Connects on first use. Certificates and host names are verified."""
    url = where.url.get_secret_value()
    options: dict[str, Any] = {
        "username": where.username,
        "password": where.password.get_secret_value() if where.password else None,
    }
    if url.startswith("rediss://"):
        options |= {
            "ssl_check_hostname": True,
            "ssl_ca_certs": where.ca_file,
            "ssl_certfile": where.cert_file,
            "ssl_keyfile": where.key_file,
            "ssl_password": where.key_password.get_secret_value() if where.key_password else "",
        }
    try:
        return redis.Redis.from_url(
            url, socket_connect_timeout=3, socket_timeout=10, retry=Retry(NoBackoff(), 1), **options
        )
    except ValueError:
        raise SokuriError("redis.url: write redis://host:port/db, or rediss:// for TLS") from None


def explain(error: redis.RedisError) -> str:
    """A failed transaction quotes its command, and with it the values that were being written."""
    cause = str(error).rpartition("caused error: ")[2]
    return f"Redis: {cause or type(error).__name__}"


def refuse_wrong_settings(where: settings.Redis) -> None:
    """Raises if Redis refuses us. One that is merely down is worth waiting for, so that passes."""
    refusals = (redis.AuthenticationError, redis.exceptions.NoPermissionError)
    symptoms = ("SSL", "DB index", "Name or service not known")
    try:
        with connect(where) as client:
            client.ping()
    except redis.RedisError as error:
        if isinstance(error, refusals) or any(symptom in str(error) for symptom in symptoms):
            raise _advised(error) from None


def _advised(error: redis.RedisError) -> SokuriError:
    advice = "Check SOKURI_REDIS__URL and the password and TLS settings"
    return SokuriError(f"{explain(error).rstrip('.')}. {advice}")


@contextmanager
def connected(where: settings.Redis) -> Iterator[redis.Redis]:
    """For commands, which report a failure instead of waiting it out."""
    try:
        with connect(where) as client:
            yield client
    except redis.RedisError as error:
        raise _advised(error) from None
