"""Wasted reviews with each part of the default ranking switched off in turn, and with settings chosen blind.
from regild.models.label_noise import document_model, document_model, token_model

For `--settings`, each setting is halved and doubled on every corpus. Each corpus is then left out in turn, and
reviewed with the changes that helped the others.
"""

from contextlib import ExitStack
from statistics import geometric_mean
from unittest.mock import patch

from common import load, parser, print_table
from reviewers import Corpus, peer_vectors, regild_reviews, until_found, wasted

from regild import Project
from regild.features import Features
from regild.models.label_noise import document_model, document_prior, signals, stack, token_model, token_prior

BATCH = 20
WORTH_A_CHANGE = 0.98  # of the wasted reviews, as a geometric mean
CORPORA = {
    "documents": [
        *("hausa-topics-distant", "trec-weak", "reuters-tool", "noisyag-med", "opp115-rater", "brighter-sv-rater")
    ],
    "tokens": ["hausa-ner-distant", "ud-fr-sequoia-tool", "ud-fr-sequoia-revised", "ud-en-ewt-revised"],
}


def without_groups(*traits):
    kept = {group: spread for group, spread in token_model.GROUPS.items() if not set(traits) & set(group)}
    return [(token_model, "GROUPS", kept)]


WITHOUT = {
    "documents": {
        "carrying answers to similar documents": [(document_model, name, 1e6) for name in ("RIDGE", "RECENT_RIDGE")],
        "learning between checkpoints": [(document_model, "RECENT_RIDGE", 1e6)],
        "learned weights of the signals": [(stack, "WEIGHT_SPREAD", 1e-3)],
        "learned confusions": [(stack, "PAIR_SPREAD", 1e-3), (stack, "BIAS_SPREAD", 1e-3)],
        "kinship of labels": [(signals, "KINSHIP", 0)],
        "the encoder": [(Features, "semantic", False)],
    },
    "tokens": {
        "the tagger of other sentences": [(token_prior, "OTHER_SENTENCES", 0)],
        "the tagger of other words": [(token_prior, "OTHER_WORDS", 0)],
        "votes of the word's other uses": [(token_prior, "OTHER_USES", 0), (token_prior, "OTHER_CASES", 0)],
        "groups by word": without_groups("word", "form", "previous pair", "next pair", "first 4", "last 4"),
        "groups by context": without_groups("previous", "next", "previous tag", "next tag", "verdicts"),
        "the bonus for uncertain groups": [(token_model, "CURIOSITY", 0)],
    },
}
SETTINGS = {
    "documents": [
        *((document_prior, name) for name in ("DENSE_SHARE", "RIDGE")),
        *((document_model, name) for name in ("DENSE", "RIDGE")),
        *((stack, name) for name in ("WEIGHT_SPREAD", "PAIR_SPREAD")),
        (signals, "SHRINK"),
    ],
    "tokens": [
        *((token_prior, name) for name in ("OTHER_SENTENCES", "OTHER_WORDS", "OTHER_USES")),
        *((token_model, name) for name in ("TRUST", "CURIOSITY")),
    ],
}


class Trial:
    """One corpus, encoded once."""

    def __init__(self, rows):
        self.corpus = Corpus(rows)
        self.vectors = None if self.corpus.tokenised else peer_vectors(rows, "minilm-1")

    def __call__(self, changes):
        with ExitStack() as changed:
            for change in changes:
                changed.enter_context(patch.object(*change))
            with Project.create(None, self.corpus.source(), embeddings=self.vectors) as project:
                return wasted(self.corpus, until_found(self.corpus, regild_reviews(project, self.corpus, BATCH)))


def describe(change):
    module, name, value = change
    return f"{module.__name__.rpartition('.')[2]}.{name} = {value:g}"


def leave_each_out(trials, settings, usual):
    """Yields (the changes that the other corpora choose, the wasted reviews with them) for each corpus."""
    pairs = [[(module, name, factor * getattr(module, name)) for factor in (0.5, 2)] for module, name in settings]
    ratios = {}
    for change in (change for pair in pairs for change in pair):
        ratios[change] = [trial([change]) / max(1, before) for trial, before in zip(trials, usual, strict=True)]
        print(describe(change), *(f"{ratio:.2f}" for ratio in ratios[change]), flush=True)
    for place, trial in enumerate(trials):
        elsewhere = {change: geometric_mean(row[:place] + row[place + 1 :]) for change, row in ratios.items()}
        best = [min(pair, key=elsewhere.get) for pair in pairs]
        chosen = [change for change in best if elsewhere[change] <= WORTH_A_CHANGE]
        yield ", ".join(map(describe, chosen)), trial(chosen)


def main():
    options = parser(__doc__)
    for kind, names in CORPORA.items():
        options.add_argument(f"--{kind}", nargs="*", default=names)
    options.add_argument("--settings", action="store_true", help="choose settings, and do not switch parts off")
    arguments = options.parse_args()
    for kind in CORPORA:
        if not (names := getattr(arguments, kind)):
            continue
        trials = [Trial(load(arguments.data, name)) for name in names]
        usual = [trial([]) for trial in trials]
        if arguments.settings:
            rows = zip(names, usual, leave_each_out(trials, SETTINGS[kind], usual), strict=True)
            table = [[name, before, after, chosen] for name, before, (chosen, after) in rows]
            print_table(["left out", "defaults", "chosen without it", "changes"], table)
        else:
            table = [[part, *(trial(changes) for trial in trials)] for part, changes in WITHOUT[kind].items()]
            print_table(["without", *names], [["nothing", *usual], *table])


if __name__ == "__main__":
    main()
