"""How often an audit's 95% intervals hold the truth, and how wide they are against a simple random sample's.

Votes are simulated from each data set's own classes, and one label in fifty is made wrong. Each query is audited
early, midway and late, 200 times each. The validation sets are the ones to tune on.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.stats import beta

from benchmarks.wasted_views import PAGE, cases, encode
from labeling.confirming import check, lead_needed
from labeling.estimates import MOST, TAIL, Sample, figures, quantile, share, views_to_find
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import choose, choose_hard
from labeling.stopping import Estimate, dry_run, roughly_left
from labeling.strata import Group, stratify
from labeling.teaching import margins
from retrieval.scoring import standing

RUNS, SIZE, LABEL_ERRORS, MOST_VIEWS = 200, 200, 0.02, 900
STAGES = ("early", "midway", "late")
TEACH_VOTES = (24, 60, 120)
FIGURES = ("precision", "recall", "matches left")


@dataclass(frozen=True)
class Moment:
    """A query at the time of an audit."""

    goal: str
    stage: str
    wrong: dict  # for each group, in order of doubt: whether each item's label is wrong
    rough: Estimate
    views_needed: int  # by the queue, to find nine in ten of the unseen matches
    size: int = SIZE

    def truth(self):
        true = sum((~wrong).sum() for group, wrong in self.wrong.items() if group.is_match)
        labelled = sum(len(wrong) for group, wrong in self.wrong.items() if group.is_match)
        left = sum(wrong.sum() for group, wrong in self.wrong.items() if not group.is_match)
        return (true / labelled, true / (true + left), left) if labelled else (np.nan, np.nan, left)


def moments(goal, pool, matches, dice):
    learner, said = Learner(pool), matches ^ (dice.random(len(matches)) < LABEL_ERRORS)
    answers, taken = [], []
    while len(taken) < len(STAGES):
        available = np.isnan(learner.answers)
        run = dry_run(said[answers[::-1]])
        picks = (
            choose(learner, available, PAGE, dry_run=run) if goal == "find" else choose_hard(learner, available, PAGE)
        )
        answers += [pick.position for pick in picks]
        learner.learn({position: float(said[position]) for position in answers[-PAGE:]})

        has_dried_up = len(answers) >= MOST_VIEWS or (len(answers) >= 96 and said[answers[-48:]].sum() <= 2)
        due = (len(answers) >= 24, len(answers) >= 0.7 * matches.sum() or has_dried_up, has_dried_up)
        if due[len(taken)] if goal == "find" else len(answers) >= TEACH_VOTES[len(taken)]:
            taken.append((len(answers), moment(goal, STAGES[len(taken)], learner, matches)))

    for seen, one in taken:
        is_enough = np.cumsum(matches[answers[seen:]]) >= MOST * one.wrong[Group.REST].sum()
        yield replace(one, views_needed=is_enough.argmax() + 1 if goal == "find" and is_enough.any() else 0)


def moment(goal, stage, learner, matches):
    margin = margins(learner)
    order = np.argsort(-(margin if goal == "teach" else learner.beliefs()))
    answers, margin, matches = learner.answers[order], margin[order], matches[order]

    is_proposed = np.isnan(answers) & (margin > 0) & (goal == "teach")
    is_rest = np.isnan(answers) & ~is_proposed
    wrong = {
        Group.ACCEPTED: ~matches[answers == 1][::-1],
        Group.PROPOSED: ~matches[is_proposed][::-1],
        Group.REJECTED: matches[answers == 0],
        Group.REST: matches[is_rest],
    }
    return Moment(goal, stage, wrong, roughly_left(margin[is_rest], known=np.nansum(answers) + is_proposed.sum()), 0)


def small(one, dice):
    """A sixteenth of the archive, and an audit of 100."""
    wrong = {group: some[dice.random(len(some)) < 1 / 16] for group, some in one.wrong.items()}
    return replace(one, wrong=wrong, rough=replace(one.rough, value=one.rough.value / 16), size=100)


def large(one, dice):
    """Each image that nobody has seen is there 200 times, which makes a million."""
    wrong = {group: some if group.is_by_people else np.repeat(some, 200) for group, some in one.wrong.items()}
    return replace(one, wrong=wrong, rough=replace(one.rough, value=one.rough.value * 200))


def useless_learner(one, dice):
    return replace(one, wrong={group: dice.permutation(some) for group, some in one.wrong.items()})


def overlooked_kind(one, dice):
    """From 15 to 200 more matches, all in the lower half of the ranking."""
    rest = one.wrong[Group.REST].copy()
    rest[len(rest) // 2 + dice.choice(len(rest) // 2, dice.integers(15, 200), replace=False)] = True
    return replace(one, wrong={**one.wrong, Group.REST: rest})


@cache
def chance_to_fail(differs, lead, expert, agree=0, differ=0):
    """That a label is found wrong, if each answer differs from it with this chance. `expert` is their ruling."""
    found = check(agree=agree, differ=differ, lead=lead)
    if found.is_right is not None:
        return float(not found.is_right)
    if not found.missing:
        return expert
    after = [chance_to_fail(differs, lead, expert, agree + step, differ + 1 - step) for step in (0, 1)]
    return differs * after[0] + (1 - differs) * after[1]


def audited(one, dice, *, slips=0.0, lead=lead_needed):
    """Each run's samples. Auditors give the wrong answer with the chance `slips`, and an expert never does."""
    positions = {group: np.arange(len(wrong)) for group, wrong in one.wrong.items()}
    columns = []
    for stratum in stratify(positions, size=one.size, likely_left=one.rough.value):
        size, draws, faults = len(stratum.items), stratum.draws, one.wrong[stratum.group][stratum.items].sum()
        drawn, needed = dice.hypergeometric(faults, size - faults, draws, RUNS), lead(size / draws)
        said = dice.binomial(drawn, chance_to_fail(1 - slips, needed, 1.0))
        said += dice.binomial(draws - drawn, chance_to_fail(slips, needed, 0.0))
        columns.append([Sample(stratum.group, size, draws - wrong, wrong) for wrong in said.tolist()])
    return list(zip(*columns, strict=True))


def ours(one, dice, **auditors):
    return [tuple(vars(figures(samples)).values()) for samples in audited(one, dice, **auditors)]


@cache
def clopper_pearson(size, seen, wrong):
    """For a finite population."""
    unseen = np.array([size - seen])
    low = wrong + quantile(unseen, np.array([wrong]), np.array([seen - wrong + 1]), TAIL)
    high = wrong + quantile(unseen, np.array([wrong + 1]), np.array([seen - wrong]), 1 - TAIL)
    value = size * wrong / max(seen, 1)
    return Estimate(value, min(value, np.floor(low)), max(value, round(high)))


def simple_random(one, dice):
    """It knows how many items are labelled as matches, as the audit does, which narrows its recall a great deal."""
    sides = [np.concatenate([some for group, some in one.wrong.items() if group.is_match == side]) for side in (1, 0)]
    kinds = [count for side in sides for count in (side.sum(), (~side).sum())]

    results = []
    for false, true, missed, rest in dice.multivariate_hypergeometric(kinds, min(one.size, sum(kinds)), RUNS).tolist():
        labelled = len(sides[0])
        wrong = clopper_pearson(labelled, false + true, false)
        left = clopper_pearson(len(sides[1]), missed + rest, missed)
        found = Estimate(labelled - wrong.value, labelled - wrong.high, labelled - wrong.low)
        precision = Estimate(*(count / max(labelled, 1) for count in vars(found).values()))
        results.append((precision, share(found, left), left))
    return results


def textbook_recall_width(one, dice):
    """Of Clopper and Pearson's interval for the share of a simple random sample's matches that are labelled so."""
    _, recall, left = one.truth()
    archive = sum(map(len, one.wrong.values()))
    true = sum((~wrong).sum() for group, wrong in one.wrong.items() if group.is_match)
    found, missed, _ = dice.multivariate_hypergeometric([true, left, archive - true - left], one.size, RUNS).T
    low, high = beta.ppf(TAIL, found, missed + 1), beta.ppf(1 - TAIL, found + 1, missed)
    return np.mean(np.nan_to_num(high, nan=1) - np.nan_to_num(low)) if recall > 0 else np.nan


def scored(one, results):
    """For each figure: how often the truth is held, and the mean width."""
    ranges = np.array([[(e.low, e.high) if e else (0, 1) for e in result] for result in results])
    truth = np.array(one.truth())
    holds = ((ranges[..., 0] - 1e-6 <= truth) & (truth <= ranges[..., 1] + 1e-6)).mean(axis=0)
    return np.where(np.isnan(truth), np.nan, [holds, np.diff(ranges).mean(axis=0)[:, 0] + 1e-9])


def compare(title, some, dice):
    mine, base = (np.array([scored(one, method(one, dice)) for one in some]) for method in (ours, simple_random))
    cells = [
        f"{np.nanmean(holds):6.1%} {np.nanmin(holds):4.0%} {np.nanmean(theirs):6.1%} {np.nanmean(width):5.2f}"
        for holds, theirs, width in zip(mine[:, 0].T, base[:, 0].T, (mine[:, 1] / base[:, 1]).T, strict=True)
    ]
    textbook = np.nanmean(mine[:, 1, 1] / [textbook_recall_width(one, dice) for one in some])
    print(f"  {title:24}" + " | ".join(cells) + f" | {textbook:.2f}", flush=True)


def with_fallible_auditors(some, dice):
    ways = {"unconfirmed": lambda _: 1, "lead of two": lambda _: 2, "confirmed": lead_needed}
    for slips in (0.03, 0.1):
        for title, lead in ways.items():
            runs = [(one, ours(one, dice, slips=slips, lead=lead)) for one in some]
            holds = np.nanmean([scored(*run)[0] for run in runs], axis=0)
            bias = np.mean([result[2].value - one.truth()[2] for one, results in runs for result in results])
            held = ", ".join(f"{name} {rate:.1%}" for name, rate in zip(FIGURES, holds, strict=True))
            print(f"  {slips:.0%} slips, {title:12} holds {held}; matches left are off by {bias:+.0f}", flush=True)


def rough_figures(some, dice):
    for stage in STAGES:
        pairs = [(one.rough, one.truth()[2]) for one in some if one.stage == stage]
        off, left = np.median([(abs(rough.value - left), left) for rough, left in pairs], axis=0)
        holds = np.mean([rough.low <= left <= rough.high for rough, left in pairs])
        print(f"  rough, {stage:7} off by {off:.0f} with {left:.0f} left (medians); its range holds {holds:.0%}")

    timed = [one for one in some if one.views_needed and one.stage != "late"]
    ratios = [(views_to_find(samples) or 0) / one.views_needed for one in timed for samples in audited(one, dice)]
    print("  views said over views needed, quartiles:", np.quantile(ratios, [0.25, 0.5, 0.75]).round(2))


def moments_of(runs, dice):
    found, pooled = defaultdict(list), {}
    for vectors, queries in runs:
        if id(vectors) not in pooled:
            pooled[id(vectors)] = pool_features(vectors, vectors[:: len(vectors) // 2048 + 1])
        for sought in (one for one in queries if one.counts):
            prior = standing(vectors, encode(sought.text), vectors)
            pool = Pool(pooled[id(vectors)], prior, np.empty((0, 2), dtype=np.int64))
            for goal in ("find", "teach"):
                found[goal] += moments(goal, pool, sought.matches, dice)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    parser.add_argument("--only", nargs="*", default=[""], help="only the sets whose names start so, such as val")
    arguments = parser.parse_args()

    print(f"For {', '.join(FIGURES)}: holds, in the worst case, the simple sample's holds, width against its width.")
    print("Last: recall's width against the textbook interval's.")
    for name, runs in cases(arguments.data):
        if name.startswith(tuple(arguments.only)):
            print(name)
            dice = np.random.default_rng(0)
            by_goal = moments_of(runs[:1] if name == "validation" else runs, dice)
            for goal, some in by_goal.items():
                compare(goal, some, dice)

            every = list(chain(*by_goal.values()))
            for change in (small, large, useless_learner, overlooked_kind):
                compare(change.__name__.replace("_", " "), [change(one, dice) for one in every[::4]], dice)
            with_fallible_auditors(every[::4], dice)
            rough_figures(every, dice)


if __name__ == "__main__":
    main()
