"""Fetching a named corpus. A download resumes, is checked, and unpacks only inside its own folder."""

import gzip
import http.client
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
            tar.extractall(scratch, filter="data")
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
