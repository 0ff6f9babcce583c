"""Wasted reviews with each part of the default ranking switched off in turn."""

from contextlib import ExitStack
from unittest.mock import patch

from common import load, parser, print_table
from reviewers import Corpus, regild_reviews, until_found, wasted

from regild import Project
from regild.features import Features
from regild.models.doubt import document_learner, signals, stack, token_learner, token_prior

BATCH = 20
DOCUMENTS = ["hausa-topics-distant", "trec-weak", "brighter-sv-rater"]
TOKENS = ["hausa-ner-distant", "ud-fr-sequoia-tool"]


def without_groups(*traits):
    kept = {group: spread for group, spread in token_learner.GROUPS.items() if not set(traits) & set(group)}
    return [(token_learner, "GROUPS", kept)]


WITHOUT = {
    "documents": {
        "nothing": [],
        "carrying answers to similar documents": [(document_learner, name, 1e6) for name in ("RIDGE", "RECENT_RIDGE")],
        "learning between checkpoints": [(document_learner, "RECENT_RIDGE", 1e6)],
        "learned weights of the signals": [(stack, "WEIGHT_SPREAD", 1e-3)],
        "learned confusions": [(stack, "PAIR_SPREAD", 1e-3), (stack, "BIAS_SPREAD", 1e-3)],
        "kinship of labels": [(signals, "KINSHIP", 0)],
        "the encoder": [(Features, "semantic", False)],
    },
    "tokens": {
        "nothing": [],
        "the tagger of other sentences": [(token_prior, "OTHER_SENTENCES", 0)],
        "the tagger of other words": [(token_prior, "OTHER_WORDS", 0)],
        "votes of the word's other uses": [(token_prior, "OTHER_USES", 0), (token_prior, "OTHER_CASES", 0)],
        "groups by word": without_groups("word", "form", "previous pair", "next pair", "first 4", "last 4"),
        "groups by context": without_groups("previous", "next", "previous tag", "next tag", "verdicts"),
        "the bonus for uncertain groups": [(token_learner, "CURIOSITY", 0)],
    },
}


def measure(corpus, changes):
    with ExitStack() as changed:
        for change in changes:
            changed.enter_context(patch.object(*change))
        with Project.create(None, corpus.source()) as project:
            return wasted(corpus, until_found(corpus, regild_reviews(project, corpus, BATCH)))


def main():
    options = parser(__doc__)
    options.add_argument("--documents", nargs="*", default=DOCUMENTS)
    options.add_argument("--tokens", nargs="*", default=TOKENS)
    arguments = options.parse_args()
    for kind, variants in WITHOUT.items():
        names = getattr(arguments, kind)
        corpora = [Corpus(load(arguments.data, name)) for name in names]
        table = [[part, *(measure(corpus, changes) for corpus in corpora)] for part, changes in variants.items()]
        print_table(["without", *names], table)


if __name__ == "__main__":
    main()
