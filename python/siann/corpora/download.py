"""Fetching a named corpus. A download resumes, is checked, and unpacks only inside its own folder."""

import gzip
import http.client
import os
import shutil
import sys
import tarfile
import urllib.error
import urllib.request
import zlib
from pathlib import Path

from siann.errors import SiannError

ARCHIVES = {
    "speechocean762": "https://www.openslr.org/resources/101/speechocean762.tar.gz",
    "tw_placenames": "https://github.com/ChhoeTaigi/KipTehomiaDataMirror/archive/ef399011.tar.gz",
}
CHUNK_BYTES = 1 << 20
TIMEOUT_SECONDS = 60


def download_corpus(url: str, folder: Path) -> Path:
    """`folder` appears only once it is complete."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        archive = folder.with_name(f"{folder.name}.tar.gz.part")
        _fetch(url, archive)
        _unpack(archive, folder)
    return folder


def _fetch(url: str, archive: Path) -> None:
    have = archive.stat().st_size if archive.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            with archive.open("ab" if response.status == http.HTTPStatus.PARTIAL_CONTENT else "wb") as file:
                while chunk := response.read(CHUNK_BYTES):
                    file.write(chunk)
                    if file.tell() // CHUNK_BYTES % 50 == 0:
                        print(f"  {archive.name}: {file.tell() // CHUNK_BYTES} MB", file=sys.stderr)
            if response.length:
                raise ConnectionError("the connection closed early")
    except (OSError, http.client.HTTPException) as error:
        # This status means that the archive was already whole.
        if getattr(error, "code", None) != http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            raise SiannError(
                f"{url}: {error}; run again to resume, or download it yourself and give --corpus its folder"
            ) from None


def _unpack(archive: Path, folder: Path) -> None:
    scratch = folder.with_name(f".{folder.name}.unpacking")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            _extract(tar, scratch)
            # Reading to the very end makes gzip check its checksum and length.
            while stream.read(CHUNK_BYTES):
                pass
        contents = list(scratch.iterdir())
        (contents[0] if len(contents) == 1 and contents[0].is_dir() else scratch).rename(folder)
        archive.unlink()
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        archive.unlink()
        raise SiannError(f"{archive}: damaged or unsafe ({error}); it was removed, so run again") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    """Contents only, with no owners, modes or devices. tarfile's own filter needs Python 3.11.4; Debian 12 has less."""
    folder.mkdir()
    root, links = folder.resolve(), []

    def inside(path: Path) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(root):
            raise tarfile.TarError(f"{path.name} leads out of the archive")
        return real

    for member in tar:
        path = inside(root / member.name)
        (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
        if member.issym():
            links.append((path, member.linkname))
        elif member.islnk():
            shutil.copyfile(inside(root / member.linkname), path)
        elif content := tar.extractfile(member):
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        elif not member.isdir():
            raise tarfile.TarError(f"{member.name} is a device or a pipe")
    # Links come last, so that nothing is written through one, and are checked together, as one can redirect another.
    for path, target in links:
        (inside(path.parent) / path.name).symlink_to(target)
    for path, _ in links:
        inside(path)
