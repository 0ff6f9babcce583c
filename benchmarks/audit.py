"""How often the audit's intervals hold, and how many labels a planned audit saves.

Each corpus is scored by the default method before any fixing, when its queue has found half of the errors, and after
200 answers in "teach" and auto-correction. Audits of the unreviewed units are then simulated with
regild's own design and interval code.
"""

from collections import defaultdict
from pathlib import Path
from tempfile import gettempdir

import numpy as np
from common import as_source, load, parser, print_table
from scipy.stats import beta, gmean, hypergeom

from regild import Project
from regild.audit import confidence_sequence, fixed_sample
from regild.audit.design import chances, draw, draw_strata, stratify
from regild.audit.sample import DrawRound, Knowledge, Sample, runs_of
from regild.defaults import DEFAULT_ENCODER
from regild.project.audits.draws import scores_and_labels

CORPORA = (
    "noisyag-med trec-weak hausa-topics-distant reuters-tool banking77-uniform opp115-rater brighter-sv-rater "
    "ud-fr-sequoia-revised ud-fr-sequoia-tool ud-en-ewt-revised hausa-ner-distant"
)
STAGES = ("before", "half", "corrected")
TEACHING, TWO_PLANS = 200, ((300, 50), (200, 200))
TAIL, UNIFORM, WATCHED_DRAWS = 0.025, 1000, 1000
PLAN_SIZES = (100, 300, 1000)


class Oracle:
    """A reviewer who is always right, and knows which of a project's exported labels are wrong."""

    def __init__(self, project, rows):
        self.project, self.gold = project, {row["id"]: row["gold"] for row in rows}
        self.right = [label for row in rows for label in (row["gold"] if "tokens" in row else [row["gold"]])]

    def review(self, count, mode):
        self.project.answer_all(
            (case, [self.gold[case.id][at] for at in case.positions] if case.positions else self.gold[case.id])
            for case in self.project.next(count, mode=mode)
        )

    def wrong(self):
        with self.project.workspace.synced() as ledger:
            return ledger.exported != [ledger.space.encode(label) for label in self.right]

    def holds(self):
        estimate = self.project.estimate()
        return estimate.low is None or estimate.low <= self.wrong().sum() <= estimate.high


def score_corpus(rows, encoder):
    """For each stage, what the unreviewed units' strata are made from, and whether their exported labels are wrong."""
    stages = {}

    def keep(stage, oracle):
        with oracle.project.workspace.synced() as ledger:
            units = np.flatnonzero(~ledger.reviewed)
            stages[f"{stage}_scores"], stages[f"{stage}_labels"] = scores_and_labels(oracle.project.workspace, units)
            stages[f"{stage}_wrong"] = oracle.wrong()[units]

    with Project.create(None, as_source(rows), keep_label_variants=True, encoder=encoder) as project:
        oracle = Oracle(project, rows)
        keep("before", oracle)
        while project.estimate().found < stages["before_wrong"].sum() / 2:
            oracle.review(20, "fix")
        keep("half", oracle)
        while project.undo():
            pass
        for _ in range(TEACHING // 10):
            oracle.review(10, "teach")
        project.auto_correct()
        keep("corrected", oracle)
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


def second_audits(scores, labels, wrong, counts, runs, rng):
    """Coverage when one plan follows another, and the share of runs in which the last one widened the interval."""
    held = widened = 0
    for _ in range(runs):
        rounds, unknown, frame, widths = [], np.ones(len(wrong), bool), np.zeros(len(wrong), bool), []
        for count in counts:
            units = np.flatnonzero(unknown)
            order, design = stratify(scores[units], labels[units], count)
            strata, places = draw(design, count, rng)
            changes = runs_of(unknown & ~frame), runs_of(frame & ~unknown)
            rounds.append(DrawRound(*changes, design, units[order[places]], strata, planned=True))
            frame = unknown.copy()
            unknown[rounds[-1].units] = False
            drawn = Sample(rounds, int((~unknown).sum()), range(len(rounds)))
            bounds = drawn.bounds(Knowledge(wrong & ~unknown, unknown, np.zeros_like(wrong)), TAIL)
            widths.append(bounds.width)
        held += bounds.low <= (wrong & unknown).sum() <= bounds.high
        widened += widths[-1] > widths[-2]
    return held / runs, widened / runs


def through_a_project(rows, runs):
    """The share of runs in which the interval held, at each point of a real project's life."""
    held = defaultdict(list)
    for seed in range(runs):
        with Project.create(None, as_source(rows), encoder=None, seed=seed) as project:
            oracle, looks = Oracle(project, rows), []
            for mode in ("teach", "audit") * 3:
                oracle.review(25, mode)
                looks.append(oracle.holds())
            held["at every look while teaching and auditing alternate"].append(all(looks))
            project.auto_correct()
            held["after auto-correction"].append(oracle.holds())
            project.plan_audit(200)
            oracle.review(80, "audit")
            project.auto_correct()
            oracle.review(120, "audit")
            held["after a plan, with a rerun in the middle of it"].append(oracle.holds())
            project.auto_correct()
            held["after a rerun that learnt from the whole plan"].append(oracle.holds())
            while project.workspace.ledger.run:
                project.undo(project.workspace.ledger.run.action)
                project.status()
            held["after every run is undone"].append(oracle.holds())
    return {point: np.mean(results) for point, results in held.items()}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=2000)
    arguments.add_argument("--corpora", nargs="+", default=CORPORA.split())
    arguments.add_argument(
        "--cache", type=Path, default=Path(gettempdir(), "regild-audit-scores"), help="delete it to score afresh"
    )
    arguments.add_argument("--encoder", default=DEFAULT_ENCODER)
    arguments.add_argument("--loop", metavar="CORPUS", help="instead, run real projects on its first 1,000 items")
    options = arguments.parse_args()
    if options.loop:
        held = through_a_project(load(options.data, options.loop)[:1000], options.runs)
        print_table(["the interval held", "runs"], [(point, f"{share:.1%}") for point, share in held.items()])
        return
    options.cache.mkdir(parents=True, exist_ok=True)
    table, savings = [], []
    for name in options.corpora:
        path = options.cache / f"{name}.npz"
        if not path.exists():
            np.savez(path, **score_corpus(load(options.data, name), options.encoder))
        for stage in STAGES:
            with np.load(path) as saved:
                scores, labels, wrong = (saved[f"{stage}_{part}"] for part in ("scores", "labels", "wrong"))
            rng = np.random.default_rng(0)
            planned = [planned_audits(scores, labels, wrong, count, options.runs, rng)[0] for count in PLAN_SIZES]
            held, false_met = watched_audits(scores, labels, wrong, options.runs, rng)
            needed = labels_needed(scores, labels, wrong, exact_widths(len(wrong), wrong.sum()), options.runs // 4, rng)
            savings.append(UNIFORM / needed)
            twice = [second_audits(scores, labels, wrong, counts, options.runs // 4, rng) for counts in TWO_PLANS]
            shares = [
                f"{share:.1%}"
                for share in (wrong.mean(), *planned, *np.transpose(twice)[0], twice[0][1], held, false_met)
            ]
            table.append([name, stage, f"{len(wrong):,}", *shares, *(f"{saving:.2f}" for saving in savings[-1])])
    columns = ["corpus", "stage", "unreviewed", "wrong", *(f"held, plan of {count:,}" for count in PLAN_SIZES)]
    columns += [*(f"held, {first} then {second}" for first, second in TWO_PLANS), "widened by the 50"]
    print_table([*columns, "held, watched", "false met", "saving, binomial", "saving, hypergeometric"], table)
    for baseline, ratios in zip(("Clopper-Pearson", "hypergeometric"), np.transpose(savings), strict=True):
        print(f"Saving against {baseline}: geometric mean {gmean(ratios):.2f}, worst {ratios.min():.2f}")


if __name__ == "__main__":
    main()
