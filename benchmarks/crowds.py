"""Replays crowds' votes in shuffled order: the cost and error of adaptive consensus, against three votes an item
with any split sent to an expert. The expert is always right, and a ruling costs five votes.

Tune on the synthetic crowds and the even half of the real items.
There is no learner here, since the items have no images.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.special import expit

from labeling.consensus import is_drawn_for_check
from labeling.panels import Advice, Panel, panel_of
from labeling.reliability import Votes, assess, empty_records

RULING, PAGE = 5, 24
REAL = ("rte", "d_sentiment", "bluebird")
HALVES = {None: slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
# Items, people, votes an item, the people's mean skill, the share who guess, and how much the items differ.
SYNTHETIC = {
    "many weak": (600, 120, 10, 1.5, 0.2, 0.5),
    "some weak": (600, 50, 15, 1.2, 0.1, 0.8),
    "few items": (120, 40, 30, 1.0, 0.15, 0.8),
    "a team": (600, 10, 10, 2.2, 0.1, 0.0),
}


def real_crowd(folder):
    """For each item its truth, and its votes as (person, is yes)."""
    with (folder / "label.csv").open() as labels, (folder / "truth.csv").open() as truths:
        votes = defaultdict(list)
        for row in csv.DictReader(labels):
            votes[row["item"]].append((int(row["worker"]), row["label"] == "1"))
        return [(row["truth"] == "1", votes[row["item"]]) for row in csv.DictReader(truths)]


def synthetic_crowd(dice, items, people, overlap, skill, guessing, spread):
    skills = dice.normal(skill, 0.6, people) * (np.arange(people) >= guessing * people)
    bias, busy = dice.normal(0, 0.5, people), dice.lognormal(0, 1, people)

    crowd = []
    for is_match, ease in zip(dice.random(items) < 0.45, dice.normal(1, spread * 0.7, items), strict=True):
        asked = dice.choice(people, overlap, replace=False, p=busy / busy.sum())
        says = dice.random(overlap) < expit((2 * is_match - 1) * ease * skills[asked] + bias[asked])
        crowd.append((is_match, list(zip(asked.tolist(), says.tolist(), strict=True))))
    return crowd


def shuffled(crowd, dice):
    order = dice.permutation(len(crowd))
    return [(truth, [votes[at] for at in dice.permutation(len(votes))]) for truth, votes in (crowd[at] for at in order)]


def panel_after(votes, rulings):
    rows = np.array([(item, *vote) for item, its_votes in enumerate(votes) for vote in its_votes])
    people, numbers = np.unique(rows[:, 1], return_inverse=True)
    known = Votes(rows[:, 0], numbers, rows[:, 2] > 0, np.array(rulings), np.full(len(votes), np.nan))
    return panel_of(people.tolist(), assess(known, empty_records(len(people))))


def three_votes(crowd):
    """Returns the votes, the rulings and the wrong labels."""
    firsts = [(truth, {is_yes for _, is_yes in votes[:3]}) for truth, votes in crowd]
    return 3 * len(crowd), sum(len(says) > 1 for _, says in firsts), sum(says == {not truth} for truth, says in firsts)


def adaptive(crowd):
    panel, cast, rulings = Panel(), [], []
    while len(cast) < len(crowd):
        for _ in range(min(max(PAGE, len(cast) // 8), len(crowd) - len(cast))):
            cast.append([])
            rulings.append(np.nan)
        labels = [see_through(panel, *crowd[item], cast[item], rulings, item) for item in range(len(cast))]
        if len(cast) < len(crowd):
            panel = panel_after(cast, rulings)

    wrong = sum(label != truth for label, (truth, _) in zip(labels, crowd, strict=True))
    return sum(map(len, cast)), np.count_nonzero(~np.isnan(rulings)), wrong


def see_through(panel, truth, offered, cast, rulings, item):
    """Asks until the item has a label, and returns it."""
    earlier = len(cast)
    while np.isnan(rulings[item]):
        is_drawn = is_drawn_for_check(group="", item=item)
        judgement = panel.judge(cast, None, was_settled=len(cast) == earlier, is_drawn=is_drawn)
        if judgement.advice in (Advice.ASK_AGAIN, Advice.BREAK_TIE) and len(cast) < len(offered):
            cast.append(offered[len(cast)])
        elif judgement.lean is None:
            rulings[item] = float(truth)
        else:
            return judgement.lean
    return truth


def report(name, totals):
    (items, *base), (_, *ours) = totals
    costs = [(votes + RULING * rulings) / items for votes, rulings, _ in (base, ours)]
    print(
        f"{name:14} cost {costs[1]:.2f} / {costs[0]:.2f} = {costs[1] / costs[0]:.3f}x   "
        f"error {ours[2] / items:.2%} / {base[2] / items:.2%}   ruled {ours[1] / items:.0%} / {base[1] / items:.0%}"
    )


def compare(crowds_by_name):
    pooled = 0
    for name, crowds in crowds_by_name.items():
        totals = sum(np.array([(len(one), *method(one)) for method in (three_votes, adaptive)]) for one in crowds)
        pooled += totals
        report(name, totals)
    report("pooled", pooled)


def compare_on_fixed_votes(name, crowd):
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    truths, votes = zip(*crowd, strict=True)
    rows = [(item, person, int(is_yes)) for item, its in enumerate(votes) for person, is_yes in its]
    theirs = DawidSkene(n_iter=100).fit_predict(pd.DataFrame(rows, columns=["task", "worker", "label"])).sort_index()

    panel = panel_after(votes, [np.nan] * len(votes))
    ours = [(panel.judge(its, None).answer or 0) > 0.5 for its in votes]
    right = [np.mean(np.equal(labels, truths)) for labels in (ours, theirs.to_numpy())]
    print(f"{name:14} right: {right[0]:.2%}, crowd-kit {right[1]:.2%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("votes", type=Path, nargs="?", help="a folder of real crowds. Without it, synthetic ones")
    parser.add_argument("--shuffles", type=int, default=50)
    parser.add_argument("--half", choices=["even", "odd"], help="of the real items. The even ones are for tuning")
    parser.add_argument("--fixed", action="store_true", help="aggregate all votes, beside crowd-kit: install it first")
    arguments = parser.parse_args()

    dice, runs = np.random.default_rng(0), range(arguments.shuffles)
    if not arguments.votes:
        crowds = {name: [synthetic_crowd(dice, *kind) for _ in runs] for name, kind in SYNTHETIC.items()}
    else:
        crowds = {name: [real_crowd(arguments.votes / name)[HALVES[arguments.half]]] for name in REAL}

    if arguments.fixed:
        for name, some in crowds.items():
            compare_on_fixed_votes(name, some[0])
    else:
        compare({name: [shuffled(some[run % len(some)], dice) for run in runs] for name, some in crowds.items()})


if __name__ == "__main__":
    main()
