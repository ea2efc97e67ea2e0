"""What a run does before its first stage and after its last model."""

from pathlib import Path
from typing import Annotated

import typer

from siann.cli.recipe.arguments import Prosody, Switch

app = typer.Typer()


@app.command()
def check_options(
    job: str,
    language: str,
    method: str,
    stage_mfcc_config: Annotated[Path, typer.Option()],
    unknown_word: str = "",
    prosody: Prosody | None = None,
    pitch: Switch = Switch.false,
    mfcc_config: Path | None = None,
    fbank_config: Path | None = None,
    plp_config: Path | None = None,
    pitch_config: Path | None = None,
    online_pitch_config: Path | None = None,
    pitch_postprocess_config: Path | None = None,
    ivector_extractor: Path | None = None,
    keywords: Path | None = None,
    feature_set: str | None = None,
    dict_dir: Annotated[Path | None, typer.Option("--dict")] = None,
    lang: Path | None = None,
    gmm: Path | None = None,
    alignments: Path | None = None,
    lattices: Path | None = None,
    noise: Path | None = None,
    share_with: Path | None = None,
    network: Path | None = None,
    prepared: Path | None = None,
) -> None:
    """Finds a mistake before any stage runs. Stage 0 checks its own inputs, as no stage comes before it."""
    from siann.cli.recipe import checks as check
    from siann.kaldi.inventories import read_inventory
    from siann.text.languages import language_of, load_language
    from siann.training.importing.front_ends import Configs
    from siann.training.network.noise import noise_files

    if lang:
        check.lang(lang)
    elif dict_dir:
        check.dict_dir(dict_dir, unknown_word)
    lexicon = lang or dict_dir
    spoken = language_of(read_inventory(lexicon, prosody)) if lexicon else load_language(language)
    check.method(method, job, spoken)
    check.features(stage_mfcc_config, pitch_config, pitch=bool(pitch))
    if keywords:
        check.keywords(keywords, spoken)
    if feature_set:
        check.feature_set(feature_set)
    if gmm and lang:
        configs = Configs(
            mfcc_config, fbank_config, plp_config, pitch_config, online_pitch_config, pitch_postprocess_config
        )
        check.gmm(gmm, lang, configs, ivector_extractor, spoken, pitch=bool(pitch))
    if alignments:
        check.alignments(alignments, prepared)
    if lattices:
        check.lattices(lattices)
    if noise:
        noise_files(noise)
    if share_with:
        check.share_with(share_with, spoken)
    if network:
        check.network(network, spoken)


@app.command()
def copy_model(source: Path, target: Path) -> None:
    from siann.model.folder import ModelFolder

    ModelFolder(source).copy(target)
