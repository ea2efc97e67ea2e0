"""The recipes on a user's own model, where that is no GMM on the recipe's MFCCs."""

import json

import numpy as np
from helpers import run, write
from kaldi_answers import read_archive
from kaldi_native_io import SequentialInt32VectorReader
from siann.acoustic.model import AcousticModel
from siann.kaldi.timings import read_ctm
from siann.model.folder import ModelFolder


def word_starts(path):
    return {
        (key, number): word.start for (key, _), words in read_ctm(path).items() for number, word in enumerate(words)
    }


def test_the_keyword_recipe_runs_to_its_report_on_a_chain_model(stress_demo, kaldi_networks, part_of_demo, checkout):
    source, exp = kaldi_networks["chain"], checkout / "egs/kws_tw/exp/own"
    options = (
        "--name",
        "own",
        "--corpus",
        part_of_demo,
        "--lang",
        source.parents[2] / "data/lang_chain",
        "--gmm",
        source,
    )
    run(checkout / "egs/kws_tw/run.sh", *options, "--epochs", 0)
    assert ModelFolder(exp / "model").acoustic.model.content == (source / "final.mdl").read_bytes()
    assert "| test | nnet3 |" in (exp / "RESULTS.md").read_text()

    ours, gmms = (word_starts(top / "ali/test/words.ctm") for top in (exp, stress_demo / "exp/demo"))
    assert len(ours) > 80 and np.median([abs(start - gmms[key]) for key, start in ours.items()]) <= 0.04
    # On the lattices' N-best lists, `cm`'s verifiers listen at the times that those give.
    figures = json.loads((exp / "nnet3/kws_results.json").read_text())
    assert figures["methods"]["default"]["eer"]["value"] < 15
    assert all(figures[on]["cm+rank"]["eer"]["value"] < 20 for on in ("methods", "lattice_methods"))
    outputs = json.loads((exp / "network/examples/examples.json").read_text())["outputs"]
    assert len(outputs) == 3 * len(ModelFolder(exp / "model").hmm.phones[1:])


def test_an_adapted_gmm_on_8_khz_plp_aligns_as_in_kaldi(stress_demo, part_of_demo, checkout, tmp_path):
    s5, lang, data = tmp_path / "s5", stress_demo / "data/demo/lang", tmp_path / "dev"
    write(s5 / "conf/plp.conf", "--sample-frequency=8000\n--high-freq=3600\n")
    run(
        f"""utils/fix_data_dir.sh {part_of_demo}/dev {data}
        sed -E 's/ (.*)/ sox -D "\\1" -r 8000 -t wav - |/' {data}/wav.scp |
          compute-plp-feats --config={s5}/conf/plp.conf scp:- ark,scp:{data}/feats.ark,{data}/feats.scp
        steps/compute_cmvn_stats.sh {data}
        steps/train_mono.sh --nj 1 --num-iters 6 --totgauss 200 {data} '{lang}' {s5}/exp/mono
        steps/train_sat.sh --num-iters 4 150 300 {data} '{lang}' {s5}/exp/mono {s5}/exp/tri3
        steps/align.sh --nj 1 {data} '{lang}' {s5}/exp/tri3 {s5}/exp/ali""",
        cwd=stress_demo,
    )
    options = ("--name", "own", "--corpus", part_of_demo, "--lang", lang, "--gmm", s5 / "exp/tri3", "--stop-stage", 4)
    assert "--plp-config" in run(checkout / "egs/stress_en/run.sh", *options).stderr
    kaldi, ours = (
        read_archive(
            f"cd '{folder}'; gunzip -c ali.*.gz | ali-to-pdf final.mdl ark:- ark:-", SequentialInt32VectorReader
        )
        for folder in (s5 / "exp/ali", checkout / "egs/stress_en/exp/own/ali/dev/kaldi")
    )
    pauses = AcousticModel(checkout / "egs/stress_en/exp/own/gmm/acoustic").phones.pause_pdfs
    same = [(kaldi[key] == ours[key]) | (np.isin(kaldi[key], pauses) & np.isin(ours[key], pauses)) for key in kaldi]
    assert np.concatenate(same).mean() >= 0.97


def test_a_bad_combination_is_refused_before_anything_is_written(stress_demo, kaldi_networks, checkout, tmp_path):
    recipe, source = checkout / "egs/stress_en", kaldi_networks["nnet3"]
    model = ["--lang", stress_demo / "data/demo/lang", "--gmm", source]
    for options, message in [
        (["--ivector-extractor", tmp_path], "describes a model that is given by --gmm"),
        ([*model, "--ivector-extractor", tmp_path], "takes no i-vectors"),
        ([*model, "--plp-config", write(tmp_path / "plp.conf", "")], "takes 27 features a frame"),
        ([*model, "--pitch", "true", "--pitch-config", source.parents[2] / "conf/pitch.conf"], "--sample-frequency"),
    ]:
        assert message in run(recipe / "run.sh", *options, status=1).stderr
    assert not (recipe / "exp").exists()
