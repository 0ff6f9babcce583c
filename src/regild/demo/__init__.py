"""The demo corpus: messages to an imaginary bicycle shop.

A language model wrote and labelled them, and planted the mistakes. Most are the kind that a keyword rule makes.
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


def planted_mistakes() -> dict[str, str]:
    """The right label of each wrongly labelled ticket, by id."""
    with CORPUS.with_name("planted.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["right_label"] for row in csv.DictReader(file)}
