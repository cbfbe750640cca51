"""Keeping something for a browser for a while, so that nobody else can read it.

Each value is encrypted with a secret that the browser sends and the server does not store. Backups leave the cache out.
"""

import json
import zlib
from base64 import urlsafe_b64encode
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.core.cache import cache
from django.utils.crypto import salted_hmac


def put(place: str, secret: str, value: object, lifetime: timedelta) -> None:
    sealed = _cipher(secret).encrypt(zlib.compress(json.dumps(value).encode()))
    cache.set(_cache_key(place), sealed, lifetime.total_seconds())


def get(place: str, secret: str) -> Any:
    """None if nothing is there, or if it was sealed with another secret."""
    try:
        return json.loads(zlib.decompress(_cipher(secret).decrypt(cache.get(_cache_key(place), b""))))
    except InvalidToken:
        return None


def discard(place: str) -> None:
    cache.delete(_cache_key(place))


def _cache_key(place: str) -> str:
    return "sealed:" + salted_hmac("sealed place", place, algorithm="sha256").hexdigest()


def _cipher(secret: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("sealed secret", secret, algorithm="sha256").digest()))
