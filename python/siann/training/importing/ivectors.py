"""Finding and reading a network's i-vector extractor."""

from collections.abc import Mapping
from pathlib import Path

from siann.errors import SiannError, note
from siann.files import Attachment, read_text
from siann.kaldi.matrices import read_matrix_file
from siann.kaldi.options import read_options
from siann.kaldi.typed_options import typed_options
from siann.model.nnet3 import IvectorExtractor, IvectorOptions, OnlineCmvn, OnlineCmvnOptions, Splice
from siann.training.importing.layout import named_file, online_options, surroundings

# An extractor's files, by the options of ivector-extract-online2 that name them.
FILES = {
    "ivector-extractor": "final.ie",
    "diag-ubm": "final.dubm",
    "lda-matrix": "final.mat",
    "global-cmvn-stats": "global_cmvn.stats",
    "cmvn-config": "online_cmvn.conf",
    "splice-config": "splice_opts",
}
REMEDY = "give --ivector-extractor, the directory with the final.ie that it was trained with"


def find_extractor(source: Path, given: Path | None) -> IvectorExtractor:
    config = (online_options(source) or {}).get("ivector-extraction-config")
    if config and not given:
        options = read_options(path := named_file(source, config))
        if missing := [name for name in FILES if name not in options]:
            raise SiannError(f"{path}: lacks --{missing[0]}; {REMEDY}")
        return _read({name: named_file(source, options.pop(name)) for name in FILES}, options, path)
    folder = given or _extractor_near(source)
    if missing := [name for name in FILES.values() if not (folder / name).is_file()]:
        raise SiannError(f"{folder} has no {missing[0]}; for {source}, {REMEDY}")
    if not _may_belong(folder, source):
        raise SiannError(f"{source}: its final.ie.id is not that of {folder}; {REMEDY}")
    options = {"online-cmvn-iextractor": str((folder / "online_cmvn_iextractor").exists())}
    return _read({option: folder / name for option, name in FILES.items()}, options, folder)


def read_online_cmvn(options: Mapping[str, str], where: Path, stats: Path, name: str) -> OnlineCmvn:
    return OnlineCmvn(typed_options(OnlineCmvnOptions, options, where), Attachment(name, stats.read_bytes()))


def _extractor_near(source: Path) -> Path:
    """Recipes keep it in exp/nnet3/extractor, or in the model's own directory."""
    tops = surroundings(source)
    top = next((top for top in tops if top.name == "exp"), tops[1])
    paths = sorted([*top.glob("*/final.ie"), *top.glob("*/*/final.ie")])
    folders = [path.parent for path in paths if _is_candidate(path.parent, source)]
    if len(folders) != 1:
        found = f"several lie near it: {', '.join(map(str, folders))}" if folders else "none lies near it"
        raise SiannError(f"{source}: needs an i-vector extractor, and {found}; {REMEDY}")
    (folder,) = folders
    note(source, f"its i-vectors are those of --ivector-extractor {folder}")
    return folder


def _is_candidate(folder: Path, source: Path) -> bool:
    is_proven = (folder / "final.ie.id").is_file() or not (source / "final.ie.id").is_file()
    return is_proven and _may_belong(folder, source)


def _may_belong(folder: Path, source: Path) -> bool:
    paths = (top / "final.ie.id" for top in (folder, source))
    return len({read_text(path).strip() for path in paths if path.is_file()} - {""}) < 2


def _read(files: Mapping[str, Path], options: Mapping[str, str], where: Path) -> IvectorExtractor:
    stats, cmvn, splice = (files[name] for name in ("global-cmvn-stats", "cmvn-config", "splice-config"))
    return IvectorExtractor(
        options=typed_options(IvectorOptions, options, where),
        feature_count=read_matrix_file(stats).shape[1] - 1,
        cmvn=read_online_cmvn(read_options(cmvn), cmvn, stats, "ivector_cmvn.stats"),
        splice=typed_options(Splice, read_options(splice), splice),
        transform=Attachment("ivector.mat", files["lda-matrix"].read_bytes()),
        ubm=Attachment("final.dubm", files["diag-ubm"].read_bytes()),
        extractor=Attachment("final.ie", files["ivector-extractor"].read_bytes()),
    )
