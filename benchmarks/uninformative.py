"""How well uninformative pages are learned from a few marks.

WebKB's real pages are mixed with made-up login, captcha, error, redirect and parking pages. Each kind has several
wordings, and each page has its own site name and a menu of random words. `--data` holds webkb.tar.gz.
"""

import random

import numpy as np
from common import parser, print_table

from regild import Project
from regild.defaults import ENGLISH_ENCODER
from regild.formats import read

WORDINGS = [
    "{site} - Log in\nUsername\nPassword\nRemember me\nForgot your password? Register",
    "Sign in to {site}\nEmail address\nPassword\nKeep me signed in\nCreate an account",
    "{site} members area\nYou must be logged in to view this page. Enter your user name and password.",
    "{site}\nPlease prove that you are human. Type the characters that you see in the image. Submit",
    "Security check\nSolve the captcha to continue to {site}. Session {number}",
    "Just a moment...\nChecking your browser before accessing {site}. Please enable JavaScript and cookies.",
    "404 Not Found\nThe requested URL /{site}/{number} was not found on this server.",
    "Page not found | {site}\nSorry, the page that you are looking for does not exist or has been removed.",
    "502 Bad Gateway\nThe server at {site} is temporarily unavailable. Please try again later.",
    "403 Forbidden\nYou don't have permission to access /{site} on this server.",
    "Redirecting...\nIf you are not redirected to {site} in {number} seconds, click here.",
    "301 Moved Permanently\nThe document has moved here: {site}",
    "{site} is for sale\nThis domain may be available. Contact the owner to make an offer.",
    "{site}\nThis site is under maintenance. We will be back soon.",
]
REAL, MADE_UP, MARKS, TRIALS = 1500, 500, (3, 10, 30), 5


def corpus(data):
    rng = random.Random(0)
    real = [item.text for part in read(data / "webkb.tar.gz") for item in part.items if item.text][:REAL]
    words = [word for text in real for word in text.split() if word.isalpha()]
    made_up = [
        rng.choice(WORDINGS).format(site=f"{rng.choice(words)}{rng.choice(words)}.net", number=rng.randrange(9999))
        + "\n"
        + " ".join(rng.sample(words, rng.choice([0, 0, 5, 15])))
        for _ in range(MADE_UP)
    ]
    return [
        {"id": f"{kind}{n}", "text": text}
        for kind, texts in (("real", real), ("junk", made_up))
        for n, text in enumerate(texts)
    ]


def trial(project, marks, seed):
    """(share of the other made-up pages that is offered, real pages offered)"""
    marked = random.Random(seed).sample(range(MADE_UP), marks)
    project.exclude([project.case(f"junk{number}") for number in marked])
    offered = [case.id[:4] for case in project.uninformative()]
    project.undo()
    return offered.count("junk") / (MADE_UP - marks), offered.count("real")


if __name__ == "__main__":
    rows, table = corpus(parser(__doc__).parse_args().data), []
    for encoder in (ENGLISH_ENCODER, None):
        with Project.create(None, rows, encoder=encoder) as project:
            project.prepare()
            for marks in MARKS:
                found, wrong = np.mean([trial(project, marks, seed) for seed in range(TRIALS)], axis=0)
                table.append(("default" if encoder else "none", marks, f"{found:.0%}", f"{wrong:.1f}"))
    print_table(("encoder", "pages marked", "others found", f"real pages offered, of {REAL:,}"), table)
