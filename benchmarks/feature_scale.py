"""Time the features alone on a generated corpus: when first made, when reopened, and after 1,000 items are added."""

import argparse
import resource
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import print_table
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from regild.defaults import ENGLISH_ENCODER
from regild.features import Features

ADDED, LENGTH = 1_000, 20  # items, and words in each
WORDS = np.array([*sorted(ENGLISH_STOP_WORDS), *(f"w{number}" for number in range(50_000))], object)


@dataclass
class GeneratedContent:
    words: np.ndarray
    tokenised: bool
    field_names = ()

    @property
    def fingerprint(self):
        return str(len(self))

    def __len__(self):
        return len(self.words)

    def sentences(self, start=0):
        return (WORDS[row].tolist() for row in self.words[start:])

    def texts(self, start=0):
        return map(" ".join, self.sentences(start))


def measure(size, tokenised, cache):
    words = (np.random.default_rng(0).zipf(1.3, (size + ADDED, LENGTH)) % len(WORDS)).astype(np.int32)
    encoder, views = (ENGLISH_ENCODER, ["contextual"]) if tokenised else (None, ["sparse", "dense"])
    for step, items in (("first", size), ("reopened", size), ("added to", size + ADDED)):
        start, used = time.perf_counter(), time.process_time()
        earlier = [(str(size), size)] if items > size else []
        features = Features(GeneratedContent(words[:items], tokenised), encoder, cache, earlier=earlier)
        for view in views:
            getattr(features, view)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        yield step, f"{time.perf_counter() - start:.1f}", f"{time.process_time() - used:.1f}", f"{peak:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["documents", "tokens"], help="n-grams of documents, or contextual vectors")
    parser.add_argument("units", type=int)
    arguments = parser.parse_args()
    is_tokens = arguments.kind == "tokens"
    with tempfile.TemporaryDirectory() as folder:
        table = list(measure(arguments.units // LENGTH if is_tokens else arguments.units, is_tokens, Path(folder)))
    print_table(["step", "seconds", "CPU seconds", "peak GB so far"], table)
