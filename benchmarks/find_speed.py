"""`regild find` beside sentence-transformers, five-fold logistic regression and cleanlab.

Each runs in a new process, from a JSON Lines file to a ranked CSV file. Both models must already be downloaded.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import as_source, load, parser, print_table, timed


def peer(source, target):
    import numpy as np
    from cleanlab.rank import get_label_quality_scores
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    rows = [json.loads(line) for line in Path(source).read_text().splitlines()]
    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode([row["text"] for row in rows])
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    chances = cross_val_predict(LogisticRegression(), vectors, labels, cv=5, method="predict_proba")
    order = np.argsort(get_label_quality_scores(labels, chances))
    Path(target).write_text("id\n" + "".join(f"{rows[row]['id']}\n" for row in order))


def main():
    options = parser(__doc__)
    options.add_argument("name", nargs="?", default="noisyag-med")
    arguments = options.parse_args()
    rows, table = load(arguments.data, arguments.name), []
    wrong = {row["id"]: row["silver"] != row["gold"] for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "corpus.jsonl"), Path(folder, "suspects.csv")
        source.write_text("".join(json.dumps(row) + "\n" for row in as_source(rows)))
        commands = {
            "regild find": ["-m", "regild", "find", source, "-o", target],
            "sentence-transformers and cleanlab": ["-c", f"import find_speed; find_speed.peer('{source}', '{target}')"],
        }
        for name, command in commands.items():
            run = [sys.executable, *command]
            seconds, _ = timed(lambda run=run: subprocess.run(run, cwd=Path(__file__).parent, check=True))
            with target.open(encoding="utf-8-sig", newline="") as file:
                first = [wrong[row["id"]] for row in csv.DictReader(file)][:200]
            table.append([name, f"{seconds:.1f}", f"{sum(first) / len(first):.1%}"])
    print_table(["tool", "seconds", "errors in the first 200"], table)


if __name__ == "__main__":
    main()
