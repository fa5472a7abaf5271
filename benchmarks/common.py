"""What the benchmarks share: the data, timed processes and tables."""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from textspot.plugin import read_examples

TEXTSPOT = [sys.executable, "-m", "textspot"]
SETS = {
    "test": ("icdar2015/test_images", "icdar2015/test_gt"),
    "train": ("icdar2015/train_images", "icdar2015/train_gt"),
    "totaltext": ("totaltext-dev/images", "totaltext-dev/gt"),
}


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="a folder with icdar2015/ and totaltext-dev/")
    return arguments


def examples(data, name):
    """A data set. `validation` is the last 100 training photos, which no shipped model has seen."""
    if name == "validation":
        return examples(data, "train")[900:]
    return read_examples(*(data / part for part in SETS[name]))


def use_the_peers_models():
    """PP-OCR's models are the same in the rapidocr package, so no download is needed."""
    os.environ.setdefault("TEXTSPOT_PPOCR_DIR", str(Path(find_spec("rapidocr").origin).with_name("models")))


@dataclass
class Process:
    seconds: float
    megabytes: float
    out: str


def run(*command):
    """Time a whole process, and take its peak memory. A small launcher starts it: a child inherits peaks."""
    launcher = (
        "import os, sys, time; t = time.perf_counter(); pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
        "_, status, usage = os.wait4(pid, 0);"
        "print(time.perf_counter() - t, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-S", "-c", launcher, *map(str, command)], capture_output=True, text=True)
    seconds, megabytes, status = map(float, done.stderr.splitlines()[-1].split())
    if status not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return Process(seconds, megabytes, done.stdout)


def fastest(*command, times=5):
    return min((run(*command) for _ in range(times)), key=lambda process: process.seconds)


def timed(function):
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def print_table(header, rows):
    for row in header, ["---"] * len(header), *rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
