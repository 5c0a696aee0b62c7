"""Memory and time of a watched folder as files pile up in it: python -m benchmarks.watching [FILES]"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from fda_core import ReadOptions, calibrate, load_example
from fda_core.watching.ledger import ledger_path
from fda_core.watching.watcher import Watcher, row_maker

ROUNDS = 10


def main(files: int) -> None:
    meat = load_example("tecator")
    maker = row_maker(calibrate(meat, "fat", "plsr", "snv"), None, 0.95, False, ReadOptions(), "python")
    texts = ["".join(f"{x:.3f},{y:.5f}\n" for x, y in zip(meat.wavelengths, row, strict=True)) for row in meat.values]
    process = psutil.Process()
    with tempfile.TemporaryDirectory() as temporary:
        folder, results = Path(temporary, "scans"), Path(temporary, "results.csv")
        folder.mkdir()
        print("  files   memory (MB)   a file (ms)   a listing (ms)   ledger (MB)")
        with closing(Watcher(maker, folder, results, settle=0, tell=lambda note: None)) as watcher:
            each = files // ROUNDS
            for start in range(0, files, each):
                for number in range(start, start + each):
                    (folder / f"scan{number}.dpt").write_text(texts[number % len(texts)])
                work, listing = processor_seconds(watcher), processor_seconds(watcher)
                print(
                    f"{start + each:7,} {process.memory_info().rss / 1e6:13.1f} {1000 * (work - listing) / each:13.1f}"
                    f" {1000 * listing:16.0f} {ledger_path(results).stat().st_size / 1e6:13.1f}",
                    flush=True,
                )
        print(f"{len(results.read_bytes().splitlines()) - 1:,} rows")


def processor_seconds(watcher: Watcher) -> float:
    started = time.process_time()
    watcher.poll(time.monotonic())
    return time.process_time() - started


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
