"""Measure everything in docs/benchmarks.md, and print it as Markdown tables.

    python benchmarks/all.py --kenlm DIRECTORY [--chart FILE.svg] [PART...]

Linux only. Run it with nothing else running. docs/benchmarks.md says what it needs.
"""

import argparse
import tempfile
from pathlib import Path

import against_kenlm
import against_presage
import against_spell_checkers
import scaling
from bench import BenchmarkContext

PARTS = {
    "accuracy": against_presage.measure_accuracy,
    "languages": against_presage.measure_languages,
    "spelling": against_spell_checkers.measure_spelling,
    "latency": against_presage.measure_latency,
    "start": scaling.measure_startup,
    "training": against_kenlm.measure_training,
    "scaling": scaling.measure_scaling,
    "neural": against_presage.measure_neural,
    "neural-latency": against_presage.measure_neural_latency,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--kenlm", type=Path, help="the directory that holds lmplz and build_binary")
    parser.add_argument("--chart", type=Path, help="draw the ratios to the peers here")
    arguments = parser.parse_args()
    parts = arguments.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if "training" in parts and not arguments.kenlm:
        parser.error("the training part needs --kenlm")
    with tempfile.TemporaryDirectory() as scratch:
        bench = BenchmarkContext(
            arguments.shared.resolve(), Path(scratch), arguments.kenlm and arguments.kenlm.resolve()
        )
        for part in parts:
            print(f"\n## {part}\n")
            for index, row in enumerate(PARTS[part](bench)):
                if not index:
                    print(f"| {' | '.join(row)} |\n|---|{'--:|' * (len(row) - 1)}")
                print(f"| {' | '.join(row.values())} |", flush=True)
    if arguments.chart:
        draw_chart(bench.ratios, arguments.chart)


def draw_chart(ratios: dict[str, float], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1 + 0.28 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(ratios), list(ratios.values())), fmt="%.2f", padding=3)
    axes.axvline(1, color="grey", linestyle="--")
    axes.set(xlabel="Our time as a fraction of the peer's (shorter is better)", xlim=(0, None))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "nextword"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main()
