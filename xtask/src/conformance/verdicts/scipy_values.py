"""Writes two hyperfine files into a folder, and prints SciPy's figures for each case."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats

MAX_EXACT = 50


def u_statistic(base, new, axis):
    ranks = stats.rankdata(np.concatenate([base, new], axis=axis), axis=axis)
    return ranks[..., : base.shape[-1]].sum(axis=axis)


def p_value(base, new):
    if max(len(base), len(new)) > MAX_EXACT:
        return stats.mannwhitneyu(base, new, method="asymptotic").pvalue
    if len({*base, *new}) == len(base) + len(new):
        return stats.mannwhitneyu(base, new, method="exact").pvalue
    # SciPy's own exact method does not allow for ties.
    test = stats.permutation_test(
        (base, new), u_statistic, vectorized=True, n_resamples=np.inf
    )
    return test.pvalue


def interval(base, new):
    """The most extreme ratios that neither one-sided test rejects at 5%."""
    ratios = np.sort(np.divide.outer(new, base), axis=None)
    if len(set(ratios)) < len(ratios) or max(len(base), len(new)) > 12:
        return None
    between = np.sqrt(ratios[1:] * ratios[:-1])
    p_values = [
        stats.mannwhitneyu(new / ratio, base, alternative="greater", method="exact")[1]
        for ratio in between[: len(ratios) // 2]
    ]
    outside = sum(p <= 0.05 for p in p_values)
    return [ratios[outside] - 1, ratios[-1 - outside] - 1]


def main():
    random = np.random.default_rng(1)
    sides = {"base": [], "new": []}
    cases = []
    for case in range(300):
        least, most, digits = [(4, 8, 0), (4, 13, 9), (13, 26, 9), (51, 200, 0)][
            case % 4
        ]
        level = random.choice([0.8, 1, 1, 1.03, 1.1, 1.3])
        base, new = (
            np.round(30 * scale * random.lognormal(0, 0.05, size), digits)
            for scale, size in zip((1, level), random.integers(least, most, 2))
        )
        sides["base"].append({"command": str(case), "times": list(base)})
        sides["new"].append({"command": str(case), "times": list(new)})
        shift = np.median(np.subtract.outer(np.log(new), np.log(base)))
        cases.append(
            {
                "p_value": p_value(base, new),
                "change": np.expm1(shift),
                "interval": interval(base, new),
            }
        )
    p_values = np.sort([case["p_value"] for case in cases])
    bar = p_values[p_values <= 0.05 * np.arange(1, len(cases) + 1) / len(cases)].max()
    for case in cases:
        case["moved"] = bool(case["p_value"] <= bar and abs(case["change"]) > 0.05)
    for name, results in sides.items():
        Path(sys.argv[1], f"{name}.json").write_text(json.dumps({"results": results}))
    print(json.dumps(cases))


main()
