"""Small corpora with known, systematic errors."""

from support import topic_rows

from regild import Project

NOUNS = ["cat", "dog", "bird", "horse", "fox", "mouse", "goat", "frog", "bear", "wolf", "deer", "seal"]


def project_of(rows, folder=None, **options):
    return Project.create(folder, rows, encoder=None, **options)


def topics(size=45):
    return topic_rows(size)[0]


def multi_label():
    """Every text is "news", and the ones about a goal lack "sport"."""
    return [
        {"id": row["id"], "text": row["text"], "labels": ["news"] if "goal" in row["text"] else [row["label"], "news"]}
        for row in topic_rows(45, noise=0)[0]
    ]


def parts_of_speech():
    """ "is" is tagged VERB throughout."""
    return [
        {"id": noun, "tokens": ["The", noun, "is", "here", "."], "tags": ["DET", "NOUN", "VERB", "ADV", "PUNCT"]}
        for noun in NOUNS
    ]


def entities():
    """ "New York" is tagged as a person, and "Ada Lovelace" rightly so."""
    tags = ["B-PER", "I-PER", "O", "O", "O", "O", "B-PER", "I-PER"]
    rows = [{"id": noun, "tokens": f"Ada Lovelace saw a {noun} in New York".split(), "tags": tags} for noun in NOUNS]
    return [*rows, {"id": "paris", "tokens": ["Paris", "is", "big"], "tags": ["B-LOC", "O", "O"]}]
