"""The search model's files: where they come from, and the converted copy that is run."""

import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from django.utils.translation import gettext_lazy as _

from memories.errors import Invalid, Refusal
from memories.files import user_path

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Pin:
    name: str
    size: int
    sha256: str

    def matches(self, file: Path) -> bool:
        if not file.is_file() or file.stat().st_size != self.size:
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
TOKENIZER = Pin(
    "sentencepiece.bpe.model",
    5_069_051,
    "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
)
WEIGHTS = Pin(
    "model.safetensors",
    214_000_232,
    "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
)
PINS = (TOKENIZER, WEIGHTS)
# Change it with the model, its conversion or what is embedded: every vector is then made again.
MODEL = "granite-107m-int8-1"

_TIMEOUT_SECONDS = 20
_ADDRESS = re.compile(r"https?://[\w.-]+(:\d{1,5})?(/[^\s?#]*)?", re.IGNORECASE)


class Unavailable(Refusal):
    """Why there is no search model."""

    def reworded(self) -> str:
        """In the language of whoever asks now, which need not be the service's."""
        return str(type(self)(**self.details))


class HubUnreachable(Unavailable):
    template = _(
        "The search model could not be downloaded from %(hub)s (%(reason)s). Give a mirror, such"
        " as https://hf-mirror.com, or a folder in Settings."
    )


class WrongDownload(Unavailable):
    template = _(
        "%(hub)s sent a %(name)s that is not the search model's. Give another mirror, or a folder,"
        " in Settings."
    )


class WrongFolder(Unavailable):
    template = _("The folder %(folder)s does not hold the %(name)s of %(repository)s.")


class NotConverted(Unavailable):
    template = _(
        "The search model could not be set up (%(reason)s). That takes 1 GB of free memory and"
        " 110 MB of disk."
    )


def checked_source(source: str) -> str:
    """A mirror's address or a folder, as the user typed it, made ready to store."""
    source = source.strip().strip('"')
    if not source or _is_mirror(source):
        return source.rstrip("/")
    folder = user_path(source)
    if not folder.is_absolute():
        raise Invalid(_("Give an address that starts with https://, or a folder's full path."))
    _check_folder(folder)
    return str(folder)


def converted_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "ecolink", MODEL)


def ready_folder(source: str = "", progress: Progress = lambda done, total: None) -> Path:
    """The converted model, made if need be from `source`: a folder, a mirror, or "" for the hub.

    `progress` is told (bytes downloaded, total), and may raise to give up.
    """
    from filelock import FileLock
    from huggingface_hub import constants

    given = user_path(source) if source and not _is_mirror(source) else None
    if given:
        _check_folder(given)
    ready = converted_folder()
    if not ready.exists():
        # Every pool on this machine shares the one copy.
        with FileLock(ready.with_name(f"{MODEL}.lock")):
            if not ready.exists():
                _convert(given or download(source or constants.ENDPOINT, progress), ready)
    return ready


def _is_mirror(source: str) -> bool:
    return bool(_ADDRESS.fullmatch(source))


def _check_folder(folder: Path) -> None:
    for pin in PINS:
        if not pin.matches(folder / pin.name):
            raise WrongFolder(folder=str(folder), name=pin.name, repository=REPOSITORY)


def download(hub: str, progress: Progress) -> Path:
    """Complete the model's folder in the hub's usual cache."""
    from huggingface_hub import constants

    cached = f"models--{REPOSITORY.replace('/', '--')}"
    folder = Path(constants.HF_HUB_CACHE, cached, "snapshots", REVISION)
    folder.mkdir(parents=True, exist_ok=True)
    before, total = 0, sum(pin.size for pin in PINS)
    for pin in PINS:
        if not pin.matches(folder / pin.name):
            part = folder / f"{pin.name}.part"
            for received in _receive(hub, pin, part):
                progress(before + received, total)
            if not pin.matches(part):
                part.unlink()
                raise WrongDownload(hub=hub, name=pin.name)
            part.replace(folder / pin.name)
        before += pin.size
    return folder


def _receive(hub: str, pin: Pin, part: Path) -> Iterator[int]:
    """Add what `part` lacks, yielding its size. `hf_hub_download` would start again."""
    import httpx2
    from huggingface_hub import errors, get_session

    url = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{pin.name}"
    with part.open("ab") as stream:
        if (size := stream.tell()) >= pin.size:
            return
        headers = {"Range": f"bytes={size}-", "Accept-Encoding": "identity"}
        try:
            with get_session().stream(
                "GET", url, headers=headers, timeout=_TIMEOUT_SECONDS
            ) as reply:
                if not reply.is_success:
                    raise HubUnreachable(hub=hub, reason=f"HTTP {reply.status_code}")
                if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
                    size = stream.truncate(0)
                for chunk in reply.iter_bytes():
                    size += stream.write(chunk)
                    if size > pin.size:
                        return
                    yield size
        except (httpx2.HTTPError, httpx2.InvalidURL, errors.OfflineModeIsEnabled) as error:
            raise HubUnreachable(hub=hub, reason=type(error).__name__) from error


def _convert(published: Path, ready: Path) -> None:
    draft = ready.with_name(f"{MODEL}.draft")
    draft.mkdir(exist_ok=True)
    program = Path(__file__).with_name("conversion.py")
    ended = subprocess.run(
        [sys.executable, "-P", program, published / WEIGHTS.name, draft],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if ended.returncode:
        shutil.rmtree(draft)
        raise NotConverted(reason=ended.stderr.strip().rpartition("\n")[2] or ended.returncode)
    shutil.copyfile(published / TOKENIZER.name, draft / TOKENIZER.name)
    draft.rename(ready)
