"""The encoder that a corpus gets when the user names none."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from regild.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from regild.errors import RegildError
from regild.features.model_files import find_model

# The multilingual model's languages, from its card, and close kin of theirs that the identifier tells apart.
_MULTILINGUAL = frozenset(
    "ar bg ca cs da de el es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt ro ru "  # noqa: SIM905
    "sk sl sq sr sv th tr uk ur vi zh ary arz bs nn wuu yue".split()
)
_ENGLISH = frozenset(["en", "pcm", "zxx"])  # zxx is no language at all, such as numbers or code
_ENGLISH_WORD = re.compile(r"\b(the|and|with|that|this|what|you|have|from|how|why|which)\b", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02af\u1e00-\u1eff]")  # a letter that is not Latin
_SAMPLE, _TEXT_CHARACTERS, _PASSAGE_CHARACTERS = 400, 1_000, 200
_FOREIGN_SHARE = 0.2  # of the texts. The English model is twice as fast, so a few others do not displace it

logger = logging.getLogger("regild")


def choose_encoder(texts: Sequence[str], *, download: bool = True) -> str | None:
    """The best model for these texts that can be had, or None for n-grams alone."""
    language, ranked = rank_encoders(texts)
    if not download:
        return ranked[0]
    for encoder, next_best in zip(ranked, [*ranked[1:], "n-grams alone"], strict=True):
        try:
            find_model(encoder)
        except RegildError as error:
            logger.warning(
                "The encoder %s could not be downloaded (%s), so regild goes on with %s. To have it, check the "
                "connection and start again.",
                encoder,
                str(error.__cause__ or error).strip().partition("\n")[0],
                next_best,
            )
        else:
            if language != "en":
                logger.warning("The encoder is %s, chosen for the texts' language (%s).", encoder, language)
            return encoder
    return None


def rank_encoders(texts: Sequence[str]) -> tuple[str, list[str]]:
    """The code of the language that decides, and the encoders that are better for it than none, best first."""
    sample = [text[:_TEXT_CHARACTERS] for text in _spread(texts) if any(map(str.isalpha, text))]
    doubtful = [text for text in sample if not _ENGLISH_WORD.search(text) or _in_other_script(text)]
    foreign = Counter[str]()
    if len(doubtful) > _FOREIGN_SHARE * len(sample):  # the identifier takes half a second to load
        from regild.formats.pages.filters import language_of

        for passage in _passages(doubtful):
            if (language := str(language_of(" ".join(passage)))) not in _ENGLISH:
                foreign[language] += len(passage)
    if foreign.total() <= _FOREIGN_SHARE * len(sample):
        return "en", [ENGLISH_ENCODER]
    known = Counter({language: count for language, count in foreign.items() if language in _MULTILINGUAL})
    # The English model has no pieces for other scripts, and is worse than no encoder on them.
    if sum(map(_in_other_script, sample)) > _FOREIGN_SHARE * len(sample):
        return foreign.most_common(1)[0][0], [MULTILINGUAL_ENCODER]
    if known.total() > _FOREIGN_SHARE * len(sample):
        return known.most_common(1)[0][0], [MULTILINGUAL_ENCODER, ENGLISH_ENCODER]
    return foreign.most_common(1)[0][0], [ENGLISH_ENCODER]


def _spread(texts: Sequence[str]) -> list[str]:
    """A seeded sample, since a stride would see one side of a corpus that alternates."""
    return [texts[row] for row in sorted(Random(0).sample(range(len(texts)), min(len(texts), _SAMPLE)))]


def _in_other_script(text: str) -> bool:
    return 3 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text))


def _passages(texts: list[str]) -> Iterator[list[str]]:
    """Short texts together, because a few words are too little to identify."""
    passage: list[str] = []
    for text in texts:
        passage.append(text)
        if sum(map(len, passage)) >= _PASSAGE_CHARACTERS:
            yield passage
            passage = []
    if passage:
        yield passage
