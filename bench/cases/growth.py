"""Time from 100 rows to ten million, and peak memory beyond the input."""

from bench.features import FEATURES, Feature
from bench.harness import best_of, duration, fit_predict, peak_bytes, print_table
from bench.inputs import standard

SIZES = [10**power for power in range(2, 8)]
# Large calls get more repeats, since memory that is new to a virtual machine is slow at first.
_SECONDS = {10**6: 1, 10**7: 4}


def _row(name: str, feature: Feature) -> list[str]:
    sizes = [n for n in SIZES if n <= feature.most_rows]
    times = [
        best_of(
            fit_predict(feature.model, *standard(n, feature.predictors)), _SECONDS.get(n, 0.2)
        ).seconds
        for n in sizes
    ]
    setup = (
        "from bench.features import FEATURES; from bench.inputs import standard\n"
        f"model = FEATURES[{name!r}].model; x, y = standard({sizes[-1]}, {feature.predictors})"
    )
    memory = peak_bytes(setup, "model.fit(x, y).predict(x)") / sizes[-1]
    blanks = [""] * (len(SIZES) - len(sizes))
    return [name, *map(duration, times), *blanks, f"{times[-1] / times[-2]:.1f}x", f"{memory:,.0f}"]


def run() -> None:
    header = ["n", *(f"{n:,}" for n in SIZES), "Last step", "Bytes a row"]
    print_table(header, (_row(*item) for item in FEATURES.items()))
