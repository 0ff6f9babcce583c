"""How often the audit's intervals hold, and how many labels a planned audit saves.

Each corpus is scored by the default method before any fixing, and again when its queue has found half of the errors.
Audits of the unreviewed units are then simulated with regild's own design and interval code.
"""

from pathlib import Path
from tempfile import gettempdir

import numpy as np
from common import as_source, load, parser, print_table
from scipy.stats import beta, gmean, hypergeom

from regild import Project
from regild.audit import confidence_sequence, fixed_sample
from regild.audit.design import chances, draw_strata, stratify

CORPORA = (
    "noisyag-med trec-weak hausa-topics-distant reuters-tool banking77-uniform opp115-rater brighter-sv-rater "
    "ud-fr-sequoia-revised ud-fr-sequoia-tool ud-en-ewt-revised hausa-ner-distant"
)
STAGES = ("before", "half")
TAIL, UNIFORM, WATCHED_DRAWS = 0.025, 1000, 1000
PLAN_SIZES = (100, 300, 1000)


def score_corpus(rows):
    """For each stage, the unreviewed units' scores, their labels, and whether those are wrong."""
    tokenised, gold = "tokens" in rows[0], {row["id"]: row["gold"] for row in rows}
    if tokenised:
        wrong = np.concatenate([np.not_equal(row["silver"], row["gold"]) for row in rows])
    else:
        wrong = np.array([{*np.ravel(row["silver"])} != {*np.ravel(row["gold"])} for row in rows])
    with Project.create(None, as_source(rows), keep_label_variants=True) as project:
        workspace, stages = project.workspace, {}
        for stage, goal in zip(STAGES, (0, wrong.sum() / 2), strict=True):
            while project.estimate().found < goal:
                project.answer_all(
                    (case, [gold[case.id][at] for at in case.positions] if tokenised else gold[case.id])
                    for case in project.next(20)
                )
            with workspace.synced() as ledger:
                units = np.flatnonzero(~ledger.reviewed)
                stages[f"{stage}_scores"] = workspace.method("fix").assess(units).scores
                stages[f"{stage}_labels"], stages[f"{stage}_wrong"] = ledger.given[units], wrong[units]
    return stages


def sample(scores, labels, wrong, count, planned, runs, rng):
    """The design, each draw's stratum, and by stratum how many units were drawn and how many of those are wrong."""
    order, design = stratify(scores, labels, count if planned else None)
    errors = np.add.reduceat(wrong[order].astype(int), np.cumsum(design.sizes) - design.sizes)
    strata = draw_strata(design, count, rng, runs)
    drawn = np.stack([(strata == stratum).sum(1) for stratum in range(len(errors))], 1)
    return design, strata, drawn, rng.hypergeometric(errors, design.sizes - errors, drawn)


def planned_audits(scores, labels, wrong, count, runs, rng):
    """(coverage, mean width)"""
    design, _, drawn, seen = sample(scores, labels, wrong, count, True, runs, rng)
    low, high = (
        bound(design.sizes, drawn, seen, TAIL) for bound in (fixed_sample.lower_bound, fixed_sample.upper_bound)
    )
    return np.mean((low <= wrong.sum()) & (wrong.sum() <= high)), np.mean(high - low)


def watched_audits(scores, labels, wrong, runs, rng):
    """The shares of audits whose interval always held, and whose upper bound ever fell below the truth.

    The second is how often a target just below the truth would be called met by someone who watches every answer.
    """
    design, strata, drawn, seen = sample(scores, labels, wrong, min(WATCHED_DRAWS, len(wrong)), False, runs, rng)
    # Each stratum's errors fall on a random choice of its draws.
    ranks = np.argsort(np.argsort(strata + rng.random(strata.shape), 1), 1)
    hits = ranks < np.take_along_axis(np.cumsum(drawn, 1) - drawn + seen, strata, 1)
    least, worth = chances(design, strata)
    draws = confidence_sequence.Draws(least, worth * hits, np.cumsum(hits, 1) - hits)
    below, above = (
        evidence(draws, wrong.sum(), len(wrong)) >= -np.log(TAIL)
        for evidence in (confidence_sequence.evidence_below, confidence_sequence.evidence_above)
    )
    return np.mean(~below & ~above), np.mean(below)


def exact_widths(size, errors):
    """The mean widths of exact intervals on a uniform sample: Clopper-Pearson, and hypergeometric."""
    seen = np.arange(hypergeom.ppf(1e-6, size, errors, UNIFORM), hypergeom.isf(1e-6, size, errors, UNIFORM) + 1)
    chance = hypergeom.pmf(seen, size, errors, UNIFORM)
    binomial = beta.isf(TAIL, seen + 1, UNIFORM - seen) - np.nan_to_num(beta.ppf(TAIL, seen, UNIFORM - seen + 1))

    def most_errors(counts):
        kept, refused = np.zeros(len(counts), int), np.full(len(counts), size + 1)
        for _ in range(size.bit_length() + 1):
            middle = (kept + refused) // 2
            keep = hypergeom.cdf(counts, size, middle, UNIFORM) > TAIL
            kept, refused = np.where(keep, middle, kept), np.where(keep, refused, middle)
        return kept

    return size * chance @ binomial, chance @ (most_errors(seen) + most_errors(UNIFORM - seen) - size)


def labels_needed(scores, labels, wrong, widths, runs, rng):
    """The plan size whose mean width matches each of these."""
    counts = [count for count in (50, 100, 200, 300, 450, 600, 750, 900, 1050, 1250) if count < len(wrong)]
    reached = [planned_audits(scores, labels, wrong, count, runs, rng)[1] for count in counts]
    return np.exp(np.interp(-np.log(widths), -np.log(reached), np.log(counts), right=np.inf))


def through_a_project(rows, runs):
    """(watched, fixed): the shares of runs whose intervals all held, when fixing and auditing alternate for real."""
    gold, held = {row["id"]: row["gold"] for row in rows}, []
    errors = sum(row["silver"] != row["gold"] for row in rows)

    def review(project, count, mode):
        project.answer_all((case, gold[case.id]) for case in project.next(count, mode=mode))
        estimate = project.estimate()
        return estimate.low is None or estimate.low <= errors - estimate.found <= estimate.high

    for seed in range(runs):
        with Project.create(None, as_source(rows), encoder=None, seed=seed) as project:
            looks = [review(project, 25, mode) for mode in ("fix", "audit") * 6]
            project.plan_audit(150)
            held.append((all(looks), review(project, 150, "audit")))
    return np.mean(held, 0)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=2000)
    arguments.add_argument("--corpora", nargs="+", default=CORPORA.split())
    arguments.add_argument(
        "--cache", type=Path, default=Path(gettempdir(), "regild-audit-scores"), help="delete it to score afresh"
    )
    arguments.add_argument("--loop", metavar="CORPUS", help="instead, run real projects on its first 1,000 items")
    options = arguments.parse_args()
    if options.loop:
        held = through_a_project(load(options.data, options.loop)[:1000], options.runs)
        print("Held at every look: {:.1%}. Held for the plan that followed: {:.1%}".format(*held))
        return
    options.cache.mkdir(parents=True, exist_ok=True)
    table, savings = [], []
    for name in options.corpora:
        path = options.cache / f"{name}.npz"
        if not path.exists():
            np.savez(path, **score_corpus(load(options.data, name)))
        for stage in STAGES:
            with np.load(path) as saved:
                scores, labels, wrong = (saved[f"{stage}_{part}"] for part in ("scores", "labels", "wrong"))
            rng = np.random.default_rng(0)
            planned = [planned_audits(scores, labels, wrong, count, options.runs, rng)[0] for count in PLAN_SIZES]
            held, false_met = watched_audits(scores, labels, wrong, options.runs, rng)
            needed = labels_needed(scores, labels, wrong, exact_widths(len(wrong), wrong.sum()), options.runs // 4, rng)
            savings.append(UNIFORM / needed)
            shares = [f"{share:.1%}" for share in (wrong.mean(), *planned, held, false_met)]
            table.append([name, stage, f"{len(wrong):,}", *shares, *(f"{saving:.2f}" for saving in savings[-1])])
    columns = ["corpus", "stage", "unreviewed", "wrong", *(f"held, plan of {count:,}" for count in PLAN_SIZES)]
    print_table([*columns, "held, watched", "false met", "saving, binomial", "saving, hypergeometric"], table)
    for baseline, ratios in zip(("Clopper-Pearson", "hypergeometric"), np.transpose(savings), strict=True):
        print(f"Saving against {baseline}: geometric mean {gmean(ratios):.2f}, worst {ratios.min():.2f}")


if __name__ == "__main__":
    main()
