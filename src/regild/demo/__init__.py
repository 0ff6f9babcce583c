"""The demo corpus: messages to an imaginary bicycle shop.

A language model wrote and labelled them, and planted the mistakes. Most come from a keyword rule that it wrote, which
falls back on "delivery", so they are systematic, as those of real rules and tools are.
"""

import csv
from pathlib import Path

CORPUS = Path(__file__).with_name("tickets.csv")

DEFINITIONS = {
    "account": "Signing in, the profile, notifications and personal data.",
    "billing": "Charges, invoices, discounts and ways to pay.",
    "delivery": "Where a parcel is, and when or how it comes.",
    "repairs": "Something on a bike does not work, or needs the workshop.",
    "returns": "Sending goods back for a refund or an exchange.",
}


def imported_labels() -> dict[str, str]:
    return _column(CORPUS, "label")


def planted_mistakes() -> dict[str, str]:
    """The right label of each wrongly labelled ticket, by id."""
    return _column(CORPUS.with_name("planted.csv"), "right_label")


def right_labels() -> dict[str, str]:
    return imported_labels() | planted_mistakes()


def _column(path: Path, name: str) -> dict[str, str]:
    with path.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row[name] for row in csv.DictReader(file)}
