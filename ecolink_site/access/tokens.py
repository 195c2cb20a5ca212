"""The three kinds of bearer token: the local one, a machine's, and the extension's short one."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.core import signing
from django.db.models import QuerySet
from django.utils import timezone

from ecolink_site.models import Device
from memories.database.transactions import recording, writing
from memories.errors import Refusal
from memories.text import required_name

SHORT_TOKEN_LIFE = timedelta(minutes=15)
_CONTACT_PRECISION = timedelta(minutes=1)
_SALT = "ecolink.extension"


def new_secret() -> str:
    # Hex, since a token that starts with "-" reads as an option on a command line.
    return secrets.token_hex(32)


def secret_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@cache
def local_token() -> str:
    return settings.ECOLINK_TOKEN or settings.ECOLINK_TOKEN_FILE.read_text("utf-8-sig").strip()


def is_local_token(token: str) -> bool:
    return bool(token) and secrets.compare_digest(token.encode(), local_token().encode())


def device_add(name: str, kind: Device.Kind, secret: str) -> Device:
    return device_admit(name, kind, secret_digest(secret))


@writing()
def device_admit(name: str, kind: Device.Kind, digest: str) -> Device:
    """Let in the holder of the secret that has this digest."""
    device, _created = Device.objects.update_or_create(
        secret_digest=digest,
        defaults={"name": required_name(name), "kind": kind, "revoked_at": None},
    )
    return device


@writing()
def devices_revoke(devices: QuerySet[Device]) -> int:
    return devices.filter(revoked_at=None).update(revoked_at=timezone.now())


def device_with_secret(secret: str, kind: Device.Kind) -> Device | None:
    return _checked_in(Device.objects.filter(kind=kind, secret_digest=secret_digest(secret)))


def short_token_for(extension: Device) -> str:
    return signing.dumps(extension.id, salt=_SALT)


def extension_with_token(token: str) -> Device | None:
    try:
        device_id = signing.loads(token, salt=_SALT, max_age=SHORT_TOKEN_LIFE)
    except signing.BadSignature:
        return None
    return _checked_in(Device.objects.filter(id=device_id))


def _checked_in(candidates: QuerySet[Device]) -> Device | None:
    device, now = candidates.filter(revoked_at=None).first(), timezone.now()
    if device and (not device.last_seen_at or abs(now - device.last_seen_at) > _CONTACT_PRECISION):
        # A full disk or a long import must not hold a reader up.
        with suppress(Refusal), recording(patience=0):
            candidates.update(last_seen_at=now)
    return device
