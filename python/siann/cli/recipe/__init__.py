"""`siann-recipe`: the Python halves of the recipes' steps. Each imports late, as a recipe starts hundreds of them."""

from siann.cli.recipe import acoustic, corpus, kaldi, kws, lexicon, network, runs, stress
from siann.cli.running import new_app, run


def main() -> None:
    app = new_app("The Python stages of the recipes. The scripts in steps/, utils/ and egs/ call these.")
    for commands in (corpus, lexicon, kaldi, acoustic, network, kws, stress, runs):
        app.add_typer(commands.app)
    run(app)
