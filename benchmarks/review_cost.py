"""How many right labels a reviewer reads before 80% of the wrong ones are corrected, beside cleanlab.

cleanlab is run live in each of its set-ups, and the best is kept. NAME:SETUP runs only one, and NAME:none skips it.
"""

import random
import statistics
import warnings

import numpy as np
from common import load, parser, print_table, project_options
from noise import KINDS, with_noise
from reviewers import Corpus, cleanlab_reviews, peer_setups, regild_reviews, until_found, wasted

from regild import Project

CORPORA = [
    *("hausa-topics-distant", "trec-weak", "reuters-tool", "noisyag-med", "opp115-rater", "brighter-sv-rater"),
    *("ud-en-ewt-revised", "hausa-ner-distant", "ud-fr-sequoia-revised", "ud-fr-sequoia-tool"),
]
WARM_UP = 100  # answers before calibration is judged


def calibration_error(scores, outcomes):
    """Expected calibration error, in ten bins of equal width."""
    scores, outcomes = np.array(scores), np.array(outcomes)
    return np.abs(np.bincount(np.minimum(10 * scores, 9).astype(int), scores - outcomes)).sum() / max(1, len(scores))


def slips_offered(project, corpus, done):
    """The share of the reviewer's slips that are in the first tenth of the second looks."""
    slips = {review.unit for review in done if review.answer != corpus.gold[review.unit]}
    offered = [unit for case in project.next(len(done) // 10, mode="recheck") for unit in corpus.units(case)]
    return f"{len(slips.intersection(offered[: len(done) // 10])) / len(slips):.0%}" if slips else ""


def with_opinion(corpus, accuracy):
    """The documents, each with a simulated second label. Its mistakes are random."""
    rng = random.Random(1)
    if not accuracy:
        return [row | {"llm": rng.choice(corpus.rows)["gold"]} for row in corpus.rows]
    labels = [label if rng.random() < accuracy else corpus.other(label, rng) for label in corpus.gold]
    return [
        row | {"llm": list(label) if corpus.multi else label} for row, label in zip(corpus.rows, labels, strict=True)
    ]


def measure(corpus, setups, batch):
    errors = int(corpus.wrong.sum())
    with Project.create(None, corpus.source(), **project_options(corpus.rows)) as project:
        done = until_found(corpus, regild_reviews(project, corpus, batch or max(1, errors // 1000)))
        second_looks = slips_offered(project, corpus, done)
    scored = [review for review in done[WARM_UP:] if review.score is not None]
    ours = wasted(corpus, done)
    peers = [wasted(corpus, until_found(corpus, cleanlab_reviews(corpus, setup, 2 * errors))) for setup in setups]
    return [
        errors,
        ours,
        min(peers, default=""),
        round(max(1, min(peers)) / max(1, ours), 2) if peers else "",
        f"{np.mean([corpus.wrong[review.unit] for review in done[:200]]):.0%}",
        f"{calibration_error([r.score for r in scored], [corpus.wrong[r.unit] for r in scored]):.3f}",
        f"{np.mean([r.suggestion == corpus.gold[r.unit] for r in done if corpus.wrong[r.unit]]):.0%}",
        second_looks,
    ]


def main():
    options = parser(__doc__)
    options.add_argument("names", nargs="*", default=CORPORA, metavar="NAME[:SETUP]")
    options.add_argument("--slips", type=float, default=0, help="the share of the reviewer's answers that are wrong")
    options.add_argument("--noise", nargs="+", choices=KINDS, default=[None], help="make the errors from gold labels")
    options.add_argument("--opinion", type=float, help="add a second label that is right this often; 0 is random")
    options.add_argument("--rows", type=int, help="use only this many rows")
    options.add_argument("--batch", type=int, help="cases asked for at once (default: a thousandth of the errors)")
    arguments = options.parse_args()
    warnings.simplefilter("ignore")  # scikit-learn's, about rare classes and slow convergence
    table = []
    for name, _, setup in (entry.partition(":") for entry in arguments.names):
        rows = load(arguments.data, name)[: arguments.rows]
        for kind in arguments.noise:
            corpus = Corpus(with_noise(rows, kind) if kind else rows, arguments.slips)
            if arguments.opinion is not None:
                corpus = Corpus(with_opinion(corpus, arguments.opinion), arguments.slips)
            setups = [] if setup == "none" else [setup] if setup else peer_setups(corpus)
            table.append([f"{name} {kind or ''}".strip(), *measure(corpus, setups, arguments.batch)])
            print(*table[-1], flush=True)
    columns = ["corpus", "errors", "wasted", "cleanlab", "ratio", "errors in first 200", "calibration error"]
    print_table([*columns, "suggestion right", "slips offered"], table)
    if ratios := [row[4] for row in table if row[4]]:
        print(f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
