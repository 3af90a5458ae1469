"""Atomic writes, and the pickle-free archive that holds recordings and policies."""

import io
import json
import os
import secrets
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

PathLike = str | os.PathLike[str]
MAX_ARCHIVE_BYTES = 2 << 30
_MANIFEST = "manifest.json"
_SEAL_LENGTH = 8  # the zip's comment, and so the file's last bytes: a checksum of all before it
_FAST_DEFLATE = 1  # higher levels take twice as long over measured numbers, and save under 4%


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


def check_free(path: PathLike, overwrite: bool) -> None:
    """`check_writable`, for a file that took long to make and is not replaced unasked."""
    if Path(path).exists() and not overwrite:
        raise ValueError(f"{path} exists; choose another name, or pass --overwrite")
    check_writable(path)


def check_name(path: PathLike, kind: str, *suffixes: str) -> None:
    """Refuse another format's suffix, so that a slip in a name costs no unrelated file."""
    if Path(path).suffix.lower() not in suffixes:
        choices = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise ValueError(f"cannot write {path}: {kind}'s name ends in {choices}")


def check_archive(path: PathLike, kind: str) -> None:
    """Refuse to replace an archive of another kind: they all end in .npz."""
    if Path(path).is_file() and zipfile.is_zipfile(path) and (found := kind_of(path)) != kind:
        raise ValueError(
            f"cannot write {path}: it holds {f'a {found}' if found else 'other data'},"
            f" not a {kind}; choose another name, or remove it"
        )


def check_distinct(inputs: Sequence[PathLike], outputs: Sequence[Path]) -> None:
    """Refuse an output that is also an input, or another output."""
    files = [given for given in inputs if Path(given).exists()]
    for count, path in enumerate(outputs):
        if path.exists() and any(map(path.samefile, files)):
            raise ValueError(f"{path} is an input; choose another file to write")
        if path.resolve() in [earlier.resolve() for earlier in outputs[:count]]:
            raise ValueError(f"{path} is named for two outputs")


def write_archive(
    path: PathLike,
    kind: str,
    version: int,
    manifest: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> None:
    """Write an .npz file of arrays with a JSON manifest beside them."""
    check_archive(path, kind)
    header = json.dumps({"kind": kind, "format": version, **manifest}, allow_nan=False, indent=1)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=_FAST_DEFLATE) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, np.asarray(values), allow_pickle=False)
        archive.writestr(_MANIFEST, header)
        archive.comment = bytes(_SEAL_LENGTH)
    content = packed.getbuffer()
    content[-_SEAL_LENGTH:] = _seal(content)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


class Arrays(Mapping[str, np.ndarray]):
    """An archive's arrays, each unpacked on first use.

    The packed bytes are held in memory, so the file may be replaced or removed meanwhile.
    """

    def __init__(self, content: bytes, path: PathLike, kind: str) -> None:
        self._content, self._origin = content, (path, kind)
        self._unpacked: dict[str, np.ndarray] = {}
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self.forms = {
                name.removesuffix(".npy"): _read_form(archive.open(name))
                for name in archive.namelist()
                if name != _MANIFEST
            }

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._unpacked:
            if name not in self.forms:
                raise KeyError(name)
            with _reading(*self._origin), zipfile.ZipFile(io.BytesIO(self._content)) as archive:
                member = archive.open(f"{name}.npy")
                values = np.lib.format.read_array(member)
                if member.read(1):  # only at its end does zipfile compare the checksum
                    raise zipfile.BadZipFile
                self._unpacked[name] = values
        return self._unpacked[name]

    def __contains__(self, name: object) -> bool:
        return name in self.forms

    def __iter__(self) -> Iterator[str]:
        return iter(self.forms)

    def __len__(self) -> int:
        return len(self.forms)


def read_archive(path: PathLike, kind: str, newest_version: int) -> tuple[dict[str, Any], Arrays]:
    """Read what `write_archive` wrote: the manifest and the arrays."""
    with _reading(path, kind), Path(path).open("rb", 0) as file, zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if max(unpacked, os.fstat(file.fileno()).st_size) > MAX_ARCHIVE_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_ARCHIVE_BYTES >> 30} GiB")
        if _MANIFEST not in archive.namelist():
            raise ValueError("it has no vehgym manifest")
        manifest = json.loads(archive.read(_MANIFEST))
        _check_header(manifest, kind, newest_version)
        file.seek(0)
        content = file.read()
        arrays = Arrays(content, path, kind)
    if content[-_SEAL_LENGTH:] != _seal(memoryview(content)):
        dict(arrays)  # damaged, or packed anew by another tool: unpacking all of it tells which
    return manifest, arrays


def kind_of(path: PathLike) -> str | None:
    """What an archive says that it holds. None for anything else."""
    with suppress(ValueError, AttributeError), _reading(path, ""), zipfile.ZipFile(path) as archive:
        return json.loads(archive.open(_MANIFEST).read(MAX_ARCHIVE_BYTES)).get("kind")
    return None


def _seal(content: memoryview) -> bytes:
    return b"%08x" % zlib.crc32(content[:-_SEAL_LENGTH])


def _read_form(member: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    """An array's shape and type, from its header alone."""
    formats = np.lib.format
    first = formats.read_magic(member) == (1, 0)
    shape, _, dtype = (formats.read_array_header_1_0 if first else formats.read_array_header_2_0)(
        member
    )
    return shape, dtype


@contextmanager
def _reading(path: PathLike, kind: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot read {kind} {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path} is not a vehgym {kind}, or it is damaged or cut short") from error
    except (ValueError, TypeError, MemoryError, RuntimeError) as error:
        raise ValueError(f"cannot read {path} as a {kind}: {error}") from error


def _check_header(manifest: Any, kind: str, newest_version: int) -> None:
    found = manifest.get("kind") if isinstance(manifest, dict) else None
    if found != kind:
        raise ValueError(f"it is a {found}" if found else "its manifest names no kind of file")
    if manifest.get("format") not in range(1, newest_version + 1):
        raise ValueError(
            f"it has format {manifest.get('format')}, and this vehgym reads up to"
            f" format {newest_version}; upgrade vehgym"
        )
