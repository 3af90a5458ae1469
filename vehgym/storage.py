"""Atomic writes, and the pickle-free archive that holds recordings and policies."""

import json
import os
import secrets
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

PathLike = str | os.PathLike[str]
MAX_ARCHIVE_BYTES = 2 << 30
_MANIFEST = "manifest.json"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(path)
    check_writable(target)
    scratch = target.with_name(f".{target.stem}.{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise ValueError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Fail now, not after long work, if `path` cannot be written."""
    target = Path(path)
    if target.is_dir():
        raise ValueError(f"cannot write {target}: it is a folder")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {target}: {error.strerror or error}") from error


def write_archive(
    path: PathLike,
    kind: str,
    version: int,
    manifest: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> None:
    """Write an .npz file of arrays with a JSON manifest beside them."""
    header = json.dumps({"kind": kind, "format": version, **manifest}, allow_nan=False, indent=1)
    members: dict[str, Any] = dict(arrays)
    with replacing(path) as scratch:
        with scratch.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **members)
        with zipfile.ZipFile(scratch, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(_MANIFEST, header)


def read_archive(
    path: PathLike, kind: str, newest_version: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Read what `write_archive` wrote: the manifest and the arrays."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_ARCHIVE_BYTES >> 30} GiB")
            if _MANIFEST not in archive.namelist():
                raise ValueError("it has no vehgym manifest")
            manifest = json.loads(archive.read(_MANIFEST))
            _check_header(manifest, kind, newest_version)
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
                if name != _MANIFEST
            }
    except OSError as error:
        raise ValueError(f"cannot read {kind} {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path} is not a vehgym {kind}, or it is damaged or cut short") from error
    except (ValueError, MemoryError, RuntimeError) as error:
        raise ValueError(f"cannot read {path} as a {kind}: {error}") from error
    return manifest, arrays


def _check_header(manifest: Any, kind: str, newest_version: int) -> None:
    found = manifest.get("kind") if isinstance(manifest, dict) else None
    if found != kind:
        raise ValueError(f"it is a {found}" if found else "its manifest names no kind of file")
    if manifest.get("format") not in range(1, newest_version + 1):
        raise ValueError(
            f"it has format {manifest.get('format')}, and this vehgym reads up to"
            f" format {newest_version}; upgrade vehgym"
        )
