"""Lines as a Kaldi user's run.sh has them, on siann's steps/ and utils/."""

import math
import os
import re
import shutil

import pytest
from helpers import ROOT, run, write
from siann.kaldi.data import read_values

RUN = """
train_cmd=run.pl
nj=1
. utils/parse_options.sh || exit 1
set -euo pipefail
utils/prepare_lang.sh data/local/dict "<unk>" data/local/lang_tmp data/lang
for part in train test; do
  utils/validate_data_dir.sh --no-feats data/$part
  steps/make_mfcc.sh --cmd "$train_cmd" --nj $nj --compress true data/$part exp/make_mfcc/$part mfcc
  steps/compute_cmvn_stats.sh data/$part exp/make_mfcc/$part mfcc
  utils/fix_data_dir.sh data/$part
  utils/validate_data_dir.sh data/$part
done
utils/subset_data_dir.sh --shortest data/train 60 data/short
steps/train_mono.sh --boost-silence 1.25 --nj $nj --cmd "$train_cmd" --num-iters 7 --totgauss 300 \\
  data/short data/lang exp/mono
steps/align_si.sh --boost-silence 1.25 --nj $nj --cmd "$train_cmd" data/train data/lang exp/mono exp/mono_ali
steps/train_deltas.sh --cmd "$train_cmd" --cmvn-opts --norm-vars=true --delta-opts --delta-order=1 --num-iters 3 \\
  --context-opts "--context-width=2 --central-position=1" 150 400 data/train data/lang exp/mono_ali exp/tri1
steps/train_lda_mllt.sh --cmd "$train_cmd" --splice-opts "--left-context=2 --right-context=2" --dim 30 \\
  --num-iters 3 --realign-iters 2 --mllt-iters "" 150 400 data/train data/lang exp/tri1 exp/tri2
steps/align_fmllr.sh --nj $nj --cmd "$train_cmd" --use-graphs true data/train data/lang exp/tri2 exp/tri2_ali
steps/train_sat.sh --cmd "$train_cmd" --num-iters 3 --fmllr-iters "" 150 400 data/train data/lang exp/tri2_ali exp/tri3
steps/align_fmllr.sh --nj $nj --cmd "$train_cmd" data/test data/lang exp/tri3 exp/tri3_ali
"""


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    """After its run.sh, which does not source path.sh, has been run from a shell that knows nothing of siann."""
    folder = tmp_path_factory.mktemp("s5")
    for name in ("steps", "utils"):
        (folder / name).symlink_to(ROOT / name)
    write(folder / "conf/mfcc.conf", "--use-energy=false\n")
    write(folder / "path.sh", "export LD_LIBRARY_PATH=$NOT_SET\n")
    run(
        """siann-recipe prepare-corpus --nj 2 en demo corpus
        mkdir data; cp -r corpus/test data; cp -r corpus/dev data/train
        siann-recipe prepare-dict en data/local/dict data/train data/test""",
        cwd=folder,
    )
    path = ":".join(entry for entry in os.environ["PATH"].split(":") if not entry.startswith(str(ROOT)))
    run("bash", write(folder / "run.sh", RUN), "--nj", 2, cwd=folder, env={"PATH": path})
    return folder


def kaldi(line, recipe):
    return " ".join(run(line, cwd=recipe).stdout.split())


def test_data_sets_share_a_feature_folder(recipe):
    for part in ("train", "test"):
        lengths = kaldi(f"feat-to-len scp:data/{part}/feats.scp ark,t:-", recipe)
        assert lengths.split() == (recipe / f"data/{part}/utt2num_frames").read_text().split()
        assert lengths.split()[::2] == list(read_values(recipe / f"data/{part}/text"))
        assert b"BCM " in (recipe / f"mfcc/raw_mfcc_{part}.2.ark").read_bytes()[:100]
        assert (recipe / f"exp/make_mfcc/{part}/make_mfcc_{part}.2.log").exists()
    frames, chosen = (read_values(recipe / f"data/{part}/utt2num_frames").values() for part in ("train", "short"))
    assert sorted(map(int, chosen)) == sorted(map(int, frames))[:60]


def test_the_models_follow_the_arguments_and_options(recipe):
    for name, gaussians, dimension in (("mono", 300, 39), ("tri1", 400, 26), ("tri2", 400, 30), ("tri3", 400, 30)):
        info = kaldi(f"gmm-info exp/{name}/final.mdl", recipe)
        assert f"dimension {dimension} " in info
        assert 0.8 * gaussians < int(info.split()[-1]) < 1.2 * gaussians
        assert int(re.search(r"pdfs (\d+)", info)[1]) <= 150
    assert "context-width 2 central-position 1" in kaldi("tree-info exp/tri1/tree", recipe)
    assert "context-width 3" in kaldi("tree-info exp/tri2/tree", recipe)
    assert (recipe / "exp/tri1/cmvn_opts").read_text() == "--norm-vars=true\n"
    assert kaldi("matrix-dim exp/tri3/final.mat", recipe) == f"30 {13 * 5}"
    assert not (recipe / "exp/tri2/log/mllt.log").exists()
    assert (recipe / "exp/tri3/trans.2").read_bytes() == (recipe / "exp/tri2_ali/trans.2").read_bytes()
    assert kaldi("gunzip -c exp/tri3_ali/ali.*.gz | copy-int-vector ark:- ark,t:- | wc -l", recipe) == "72"


def test_boosting_silence_gives_it_more_frames(recipe, tmp_path):
    def silent_frames(boost):
        line = f"steps/align_si.sh --boost-silence {boost} data/train data/lang exp/tri3 {tmp_path}/{boost}"
        assert "aligned: 72 of 72" in run(line, cwd=recipe).stderr
        phones = f"ali-to-phones --per-frame exp/tri3/final.mdl 'ark:gunzip -c {tmp_path}/{boost}/ali.*.gz |' ark,t:-"
        return kaldi(phones, recipe).split().count("1")

    assert silent_frames(50) > silent_frames(1.0) > 0
    assert not list(tmp_path.glob("*/trans.*"))


def test_named_iterations_bring_kaldis_count(recipe, tmp_path):
    stop = write(tmp_path / "stop", '#!/bin/bash\n[[ $* != *accumulate* ]] && exec run.py "$@"\n')
    stop.chmod(0o755)
    line = f"steps/train_deltas.sh --cmd {stop} --realign-iters '10 20' 150 400 data/train data/lang exp/tri1 exp/long"
    assert "iteration 1 of 35" in run(line, cwd=recipe, status=1).stderr


def test_an_utterance_without_features_is_left_out_by_the_next_line(recipe, tmp_path):
    data = shutil.copytree(recipe / "corpus/test", tmp_path / "data")
    lost = min(read_values(data / "wav.scp"))
    run("sed", "-i", "1s/ .*/ absent.wav/", data / "wav.scp")
    assert lost in run("steps/make_mfcc.sh", data, cwd=recipe).stderr
    align = ("steps/align_si.sh", data, "data/lang", "exp/mono", tmp_path / "ali")
    assert "run utils/fix_data_dir.sh" in run(*align, cwd=recipe, status=1).stderr
    assert f"feats.scp: has no line for '{lost}'" in run("utils/fix_data_dir.sh", data, cwd=recipe).stderr
    assert "aligned: 71 of 71" in run(*align, cwd=recipe).stderr
    run("steps/compute_cmvn_stats.sh", "--fake", data, cwd=recipe)
    normalise = f"apply-cmvn --norm-vars=true --utt2spk=ark:{data}/utt2spk scp:{data}/cmvn.scp"
    plain, normalised = (
        kaldi(f"{program} scp:{data}/feats.scp ark:- | cksum", recipe) for program in ("copy-feats", normalise)
    )
    assert plain == normalised
    # The fixed feats.scp counts as the step's, not as an edit.
    assert "71 of 71" in run("steps/make_mfcc.sh", data, cwd=recipe).stderr and not (data / "set_aside").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("steps/train_deltas.sh data/train data/lang exp/mono_ali exp/new", "leaves and of Gaussians before DATA"),
        ("steps/train_sat.sh --leaves 9 data/train data/lang exp/tri2 exp/new", "now the first argument"),
        ("steps/train_sat.sh 9 many data/train data/lang exp/tri2 exp/new", "whole numbers"),
        ("steps/train_sat.sh 150 400 data/test data/lang exp/tri2 exp/new", "alignments of other utterances"),
        ("steps/train_mono.sh --iterations 5 data/train data/lang exp/new", "now --num-iters"),
        ("steps/train_mono.sh --realign-iters 1,2 data/train data/lang exp/new", "spaces between"),
        ("steps/align_fmllr.sh --stage 2 data/train data/lang exp/tri3 exp/new", "always runs whole"),
        ("steps/align_si.sh --cmd absent.pl data/train data/lang exp/tri3 exp/new", "no program 'absent.pl'"),
        ("steps/compute_cmvn_stats.sh --two-channel data/train", "--two-channel is not taken"),
        ("utils/prepare_lang.sh data/local/dict '<unk>' exp/new", "DICT UNKNOWN_WORD TMP_DIR LANG"),
        ("utils/subset_data_dir.sh --shortest true data/train 5 exp/new", "write --short"),
        ("utils/subset_data_dir.sh --first --last data/train 5 exp/new", "give one"),
    ],
)
def test_a_line_that_cannot_be_honoured_is_refused(recipe, line, message):
    assert message in run(line, cwd=recipe, status=1).stderr
    assert not (recipe / "exp/new").exists()


@pytest.fixture
def dictionary(tmp_path):
    files = {"lexicon": "<unk> SPN\nab a b\n", "nonsilence_phones": "a\nb\n", "silence_phones": "SIL\nSPN\n"}
    for name, text in {**files, "optional_silence": "SIL\n"}.items():
        write(tmp_path / f"dict/{name}.txt", text)
    return tmp_path / "dict"


def prepare_lang(dictionary, *options, status=0):
    lang, plain = dictionary.with_name("lang"), ("--position-dependent-phones", "false")
    done = run("utils/prepare_lang.sh", *plain, *options, dictionary, "<unk>", "unused", lang, status=status)
    return done.stderr if status else lang


def probability(lang, phones):
    """That the lexicon gives to a string of phones."""
    arcs = "".join(f"{state} {state + 1} {phone}\n" for state, phone in enumerate(phones.split()))
    line = (
        "fstcompile --acceptor --isymbols=phones.txt | fstcompose - <(fstarcsort L.fst) | fstshortestdistance --reverse"
    )
    costs = run(line, cwd=lang, stdin=f"{arcs}{len(phones.split())}\n".encode()).stdout.split()
    return math.exp(-float(costs[1])) if costs else 0


def test_silence_is_as_likely_as_the_option_or_the_dictionary_says(dictionary):
    assert probability(prepare_lang(dictionary, "--sil-prob", 0.2), "SIL a b") == pytest.approx(0.2 * 0.8)
    lang = prepare_lang(dictionary, "--sil-prob", 0)
    assert (probability(lang, "a b"), probability(lang, "SIL a b")) == (1, 0)
    write(dictionary / "lexiconp_silprob.txt", "<unk> 1 0.5 1 1 SPN\nab 1 0.3 2 0.5 a b\n")
    write(dictionary / "silprob.txt", "<s> 0.9\n</s>_s 3\n</s>_n 0.25\noverall 0.2\n")
    lang = prepare_lang(dictionary)
    assert probability(lang, "SIL a b") == pytest.approx(0.9 * 2 * 0.7 * 0.25, rel=1e-4)
    assert probability(lang, "a b SIL") == pytest.approx(0.1 * 0.5 * 0.3 * 3, rel=1e-4)
    write(dictionary / "lexiconp_silprob.txt", "<unk> 1 0.5 1 1 SPN\nab 1 1.3 2 0.5 a b\n")
    assert "lexiconp_silprob.txt:2: needs a probability" in prepare_lang(dictionary, status=1)


def test_the_topology_and_the_phones_numbers_follow_the_options(dictionary, tmp_path):
    table = write(tmp_path / "phones.txt", "<eps> 0\nb 1\nSPN 2\nSIL 3\na 4\n#0 5\n")
    options = ("--num-sil-states", 4, "--num-nonsil-states", 2, "--share-silence-phones", "true")
    lang = prepare_lang(dictionary, *options, "--phone-symbol-table", table)
    assert (lang / "phones.txt").read_text().startswith(table.read_text())
    assert (lang / "phones/silence.csl").read_text() == "2:3\n"
    info = kaldi("gmm-init-mono --shared-phones=phones/sets.int topo 1 - /dev/null | gmm-info -", lang)
    assert f"pdfs {4 + 2 * 2} " in info
    write(table, "<eps> 0\nSIL 1\nSPN 2\na 3\n")
    assert "differ in b;" in prepare_lang(dictionary, "--phone-symbol-table", table, status=1)
