"""The commands and their options, as the program itself lists them."""

import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("LANEWISE", "build/release/lanewise")


def printed(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=True).stdout


NAMES = re.findall(r"^  '([a-z ]+) '\*\)", printed("completions", "bash"), re.M)


def quickly(words):
    """The measuring commands take minutes at their usual sizes."""
    is_long = words[0] in ("probe", "compare") and not any(word.endswith(".json") for word in words)
    return [*words, "--quick"] if is_long and "--quick" not in words else words


def example_of(name):
    first = printed(*name.split(), "--help").splitlines()[0]
    return quickly(shlex.split(first.removeprefix("Example: lanewise ").partition("|")[0]))


def options_of(name):
    """Each spelling, with the words that it takes."""
    found = re.findall(r"^  (-\S+)(?: (\S*\|\S*))?", printed(*name.split(), "--help"), re.M)
    return {
        spelling: words.split("|") if words else []
        for names, words in found
        for spelling in names.split(",")
        if spelling != "-h"
    }
