"""Time every public class and every command, on small and large inputs, with peak memory.

    python benchmarks/timings.py [--cpu] [--update] [--shapes NAME ...] [--only TEXT ...]

`timing_steps.py` holds the steps and their tables, and docs/benchmarks.md the method.
"""

import argparse
import gc
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from dataclasses import dataclass
from pathlib import Path

from joblib.externals.loky import get_reusable_executor
from timing_steps import LARGE, MODEL_FILE, ONCE, SHAPES, SMALL, STEPS, Case, studies

import skmix

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
CASE_FILE = Path("case.pickle")
GROWTH = "ratio"
FITTED = "fitted"
NOTABLE_GIGABYTES = 0.5
MOST_RUNS, SECONDS_FOR_RERUNS = 5, 3.0


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self):
        seconds = f"{self.seconds:.{0 if self.seconds >= 10 else 2 if self.seconds >= 0.1 else 3}f}"
        return seconds + f" ({self.gigabytes:.1f} GB)" * (self.gigabytes >= NOTABLE_GIGABYTES)


class Timer:
    """Runs each step in a process of its own, in a folder for each shape."""

    def __init__(self, scratch, is_cpu):
        self.folders = {shape: tempfile.mkdtemp(dir=scratch) for shape in SHAPES}
        self.is_cpu = is_cpu
        self.clock = time.process_time if is_cpu else time.perf_counter

    def cost(self, step, shape):
        """Return the cost of a step, or None if it failed."""
        if shape not in SHAPES:
            shape = "paper"
        if not Path(self.folders[shape], CASE_FILE).exists():
            self._forked(lambda: CASE_FILE.write_bytes(pickle.dumps(Case(SHAPES[shape]))), shape)
        found, gigabytes = self._forked(lambda: self._prepare_and_time(step, shape), shape)
        if found == FITTED:
            return self.cost(step, shape)
        if isinstance(found, list):
            return self._command(found, shape)
        return None if found is None else Cost(found, gigabytes)

    def _prepare_and_time(self, step, shape):
        """Return the seconds of a step's call, or else its command.

        If the step had to fit the saved model first, return `FITTED`: this process then holds that
        fit's descriptors and peak memory, so another one must be timed.
        """
        had_model = MODEL_FILE.exists()
        prepared = step(pickle.loads(CASE_FILE.read_bytes()))
        if not callable(prepared):
            return list(map(str, prepared))
        if MODEL_FILE.exists() and not had_model:
            return FITTED
        warnings.simplefilter("ignore")
        gc.collect()  # or a pass over all the imports, of 0.08 s, would fall into some step's time
        runs = [self._seconds(prepared)]
        # A first run computes descriptors, which hides the growth with the rows. On a virtual
        # machine it also waits for memory that was never touched, which inflates that growth.
        while shape in LARGE and len(runs) < MOST_RUNS and sum(runs[1:]) < SECONDS_FOR_RERUNS:
            runs.append(self._seconds(prepared))
        return min(runs)

    def _seconds(self, call):
        start = self.clock()
        call()
        return self.clock() - start

    def _forked(self, function, shape):
        """Call a function in a copy of this process, which has the imports and an empty cache."""
        with tempfile.TemporaryFile("w+", buffering=1) as answer:
            if not (child := os.fork()):
                try:
                    os.chdir(self.folders[shape])
                    os.environ["PYTHONWARNINGS"] = "ignore"  # joblib warns as it tidies up after us
                    print(json.dumps(function()), file=answer)
                except Exception:
                    print(traceback.format_exc(limit=0), end="", file=sys.stderr, flush=True)
                finally:
                    # `_exit` would leave joblib's workers waiting, with our output still open.
                    get_reusable_executor().shutdown(kill_workers=True)
                    os._exit(0)
            usage = os.wait4(child, 0)[2]
            answer.seek(0)
            return json.loads(answer.read() or "null"), usage.ru_maxrss / 2**20

    def _command(self, arguments, shape):
        with tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, "-m", "skmix", *arguments],
                cwd=self.folders[shape],
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, usage = os.wait4(process.pid, 0)
            elapsed = time.perf_counter() - start
            errors.seek(0)
            said = errors.read()
            # Status 1 without a traceback says that some rows were outside the domain.
            if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in said:
                print("skmix", *arguments, said[-300:], file=sys.stderr)
                return None
        seconds = usage.ru_utime + usage.ru_stime if self.is_cpu else elapsed
        return Cost(seconds, usage.ru_maxrss / 2**20)


def row_of(timer, step, shapes):
    """Return a step's cells by column."""
    costs = {shape: timer.cost(step, shape) for shape in shapes}
    cells = {shape: str(cost or "refused") for shape, cost in costs.items()}
    fewer, more = map(costs.get, LARGE)
    return cells | ({GROWTH: f"{more.seconds / fewer.seconds:.1f}"} if fewer and more else {})


def as_line(cells):
    return f"| {' | '.join(cells)} |"


def update_page(name, cells):
    """Write cells into the row of that name, in whichever table has their columns."""
    lines, columns, missing = PAGE.read_text(encoding="utf-8").splitlines(), [], set(cells)
    for number, line in enumerate(lines):
        old = [cell.strip() for cell in line.split("|")[1:-1]]
        if old[:1] == [""]:
            columns = old
        elif old[:1] == [name]:
            lines[number] = as_line(map(cells.get, columns, old))
            missing -= set(columns)
    PAGE.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if missing:
        print(f"{PAGE.name} has no cell for {name} under {sorted(missing)}.", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shapes", nargs="+", choices=[ONCE, *SHAPES], default=[ONCE, *SHAPES])
    parser.add_argument("--only", nargs="+", default=[""], help="steps whose names hold this text")
    parser.add_argument("--folder", type=Path, help="also time studies of its lfl_hydrocarbons")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--update", action="store_true", help=f"write the figures into {PAGE.name}")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    if options.cpu:
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # the time of workers would not be counted
    for name in skmix.__all__:
        getattr(skmix, name)
    steps = {
        name: step
        for name, step in (STEPS | (studies(options.folder) if options.folder else {})).items()
        if any(text in name for text in options.only) and not (options.cpu and "n_jobs=2" in name)
    }
    with tempfile.TemporaryDirectory() as scratch:
        timer = Timer(scratch, options.cpu)
        for table in ([ONCE], LARGE, SMALL):
            columns = [shape for shape in table if shape in options.shapes]
            rows = {
                name: [c for c in columns if c in shapes] for name, (_, shapes) in steps.items()
            }
            if any(rows.values()):
                columns += [GROWTH] * (columns == LARGE)
                print(f"\n{as_line(['', *columns])}\n|---{'|---' * len(columns)}|", flush=True)
            for name in filter(rows.get, rows):
                cells = row_of(timer, steps[name][0], rows[name])
                print(as_line([name, *(cells.get(column, "") for column in columns)]), flush=True)
                if options.update:
                    update_page(name, cells)


if __name__ == "__main__":
    main()
