"""The comparisons with Kaldi's stock scripts. Both sides get the same features, lang directory and graphs."""

from collections.abc import Iterator

from bench import Bench, Row, ratio
from siann.files import read_json

PREPARE = """
siann-recipe prepare-dict en data/dict data/train data/test
utils/prepare_lang.sh --position-dependent-phones false data/dict '<unk>' data/local/lang data/lang
for split in train test; do steps/make_mfcc.sh data/$split exp/make_mfcc/$split exp/mfcc/$split; done
"""
STOCK_TRAINING = """
steps/train_mono.sh --nj 2 data/train data/lang exp/mono
steps/align_si.sh --nj 2 data/train data/lang exp/mono exp/mono_ali
steps/train_deltas.sh 1500 10000 data/train data/lang exp/mono_ali exp/tri1
steps/align_si.sh --nj 2 data/train data/lang exp/tri1 exp/tri1_ali
steps/train_lda_mllt.sh --splice-opts '--left-context=3 --right-context=3' \
  1500 12000 data/train data/lang exp/tri1_ali exp/tri2
steps/align_si.sh --nj 2 data/train data/lang exp/tri2 exp/tri2_ali
steps/train_sat.sh 1500 12000 data/train data/lang exp/tri2_ali exp/tri3
steps/align_fmllr.sh --nj 2 data/train data/lang exp/tri3 exp/tri3_ali
"""
OUR_TRAINING = (
    "steps/train_gmm.sh data/train data/lang exp/ours; steps/align.sh data/train data/lang exp/ours/sat exp/ours/ali"
)
# The true phones are the stock model's alignment, which can only favour it.
GRAPHS = """
steps/export_alignments.sh data/train data/lang exp/tri3_ali exp/ctm_train
steps/align.sh data/test data/lang exp/tri3 exp/test_ali
steps/export_alignments.sh data/test data/lang exp/test_ali exp/ctm_test
utils/prepare_phone_lang.sh --bigram exp/ctm_train/phones.ctm data/lang data/phones
for model in tri2 tri3 ours/sat; do
  steps/make_graph.sh data/phones exp/$model exp/$model/graph && cp -r data/lang/phones exp/$model/graph &
done; wait
siann import --lang data/lang exp/tri2 exp/tri2_folder
utils/subset_data_dir.sh data/test 100 data/small
steps/make_mfcc.sh data/small exp/make_mfcc/small exp/mfcc/small
"""
STOCK_ALIGNMENT = """
rm -rf data/again exp/again; utils/copy_data_dir.sh data/test data/again
steps/make_mfcc.sh --nj 1 --mfcc-config {} data/again; steps/compute_cmvn_stats.sh data/again
steps/align_si.sh --nj 1 data/again data/lang exp/tri2 exp/again
steps/get_train_ctm.sh data/again data/lang exp/again
"""


def training(bench: Bench) -> Iterator[Row]:
    if not bench.stock:
        return
    bench.write("train", [*bench.splits["train"], *bench.splits["dev"]])
    bench.warm_up("siann align")
    bench.run(PREPARE, cores=2)
    ours, stock = bench.run(OUR_TRAINING, cores=2), bench.run(STOCK_TRAINING, cores=2, stock=True)
    bench.run(GRAPHS, cores=2)

    def error_rate(data: str, model: str, lattices: str) -> str:
        bench.run(
            f"steps/get_nbest.sh --hypotheses 1 --penalties 0 "
            f"data/{data} exp/{model} exp/{model}/{lattices} exp/ctm_test exp/nbest",
            cores=2,
        )
        return f"{read_json(bench.ours / 'exp/nbest/error_rates.json')['0']:.1f}"

    rates = []
    for model in ("ours/sat", "tri3"):
        options = "--nj 2 --skip-scoring true --acwt 0.2 --beam 11 --lattice-beam 3 --first-beam 9 --max-active 2000"
        bench.run(
            f"steps/decode_fmllr.sh {options} exp/{model}/graph data/test exp/{model}/decode", cores=2, stock=True
        )
        rates.append(error_rate("test", model, "decode"))
    figures = f"phone error rate {rates[0]} %; stock {rates[1]} %"
    yield Row(
        "GMM training through SAT, two cores",
        f"{ours.seconds:.0f} s",
        f"stock scripts {stock.seconds:.0f} s",
        ratio(ours, stock),
        figures,
    )

    bench.warm_up("siann align --model exp/tri2_folder")
    ours = bench.run("steps/decode_phones.sh exp/tri2/graph exp/tri2 exp/tri2_folder data/small exp/tri2/ours", cores=2)
    stock = bench.run(
        "steps/decode.sh --nj 2 --skip-scoring true exp/tri2/graph data/small exp/tri2/stock", cores=2, stock=True
    )
    figures = (
        f"phone error rate {error_rate('small', 'tri2', 'ours')} %; stock {error_rate('small', 'tri2', 'stock')} %"
    )
    yield Row(
        "free-phone lattices, two cores",
        f"{ours.seconds:.1f} s",
        f"stock `decode.sh` {stock.seconds:.1f} s",
        ratio(ours, stock),
        figures,
    )

    # The recipes turn dither off, which makes Kaldi's features three times as fast as they are by default.
    (bench.stock / "default.conf").touch()
    configs = ("conf/mfcc.conf", "default.conf")
    stock, dithered = (bench.run(STOCK_ALIGNMENT.format(config), stock=True) for config in configs)
    peers = f"stock scripts {bench.speed(stock)}; with Kaldi's default dither {bench.speed(dithered)}"
    for name, model in (("the shipped network", "en"), ("the same GMM", "exp/tri2_folder")):
        ours = bench.run(f"siann align --model {model} --data data/test")
        yield Row(
            f"alignment with {name}", bench.speed(ours), peers, f"{ratio(ours, stock)}; {ratio(ours, dithered)}", ""
        )
