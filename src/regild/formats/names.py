"""The usual names of columns. Within a role, an earlier tier wins, and two matches in one tier are a question."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

Tiers: TypeAlias = tuple[frozenset[str], ...]


def _tiers(*lines: str) -> Tiers:
    return tuple(frozenset(line.split()) for line in lines)


ID = _tiers(
    "id",
    "uid uuid guid itemid docid documentid textid sentid sentenceid exampleid sampleid recordid rowid",
    "idx tweetid commentid reviewid messageid postid articleid ticketid pairid questionid taskid instanceid",
)
TEXT = _tiers(
    "text",
    "texts sentence body content document doc fulltext rawtext inputtext texte texto testo tekst текст 文本 テキスト",
    "review reviewtext comment commenttext message messagetext tweet tweettext utterance article post passage "
    "paragraph abstract story phrase satz inhalt",
    "description question query input prompt",
    "headline title",
)
# Columns that are one item only together.
FIELD_SETS = [
    fields.split("+")
    for fields in re.findall(
        r"\S+",
        "text+textpair text1+text2 texta+textb sentence1+sentence2 sentencea+sentenceb sent1+sent2 question1+question2 "
        "premise+hypothesis claim+evidence query+passage query+document query+doc question+context+answer "
        "question+passage question+sentence question+context question+answer prompt+responsea+responseb "
        "prompt+response prompt+completion instruction+input+output instruction+context+response instruction+output "
        "instruction+response context+response input+output",
    )
]
REPLY = _tiers("answer output response completion")
CHAT = _tiers("messages conversations conversation")
TOKENS = _tiers("tokens", "words", "forms")
LABEL = _tiers(
    "label labels",
    "class classes category categories target classlabel labelname etiquette etiqueta etichetta kategorie categorie "
    "categoria klasse classe clase метка 标签 ラベル "
    "tag tags topic topics intent intents sentiment emotion emotions cats labeltext classname classification "
    "polarity genre genres stance annotation y gold goldlabel silver noisylabel givenlabel truelabel",
)
TAGS = _tiers("tags labels tag label", "nertags ner nertag biotags bio iob iobtags", "upos", "postags pos", "xpos")
SPANS = _tiers("spans", "entities ents", "label labels", "annotations ner")
HTML = _tiers("html", "rawhtml htmlcontent pagehtml bodyhtml contenthtml pagesource")
PATH = _tiers("file path filename filepath")
URL = _tiers("url", "uri link")
ANNOTATOR = _tiers("annotator annotatorid", "rater raterid worker workerid coder coderid labeler labeller sessionid")
# What would vouch for a label that a model has replaced.
SIGNER = ANNOTATOR + _tiers(
    "annotatorname annotatedby labeledby labelledby taggedby completedby reviewer reviewedby checkedby labelsource"
)
VOTES = _tiers("votes annotatorlabels raterlabels", "annotations")
SPLIT = _tiers("split", "set partition subset")
_SPLIT_NAME = re.compile(r"(?<![a-z])(train(?:ing)?|dev|val(?:id(?:ation)?)?|test(?:ing|[ab])?)(?![a-z])")
WORD = _tiers("word token form")
SENTENCE = _tiers("sentenceid sentid sentenceidx sentenceno sentencenumber sentence sent")
ONE_ANNOTATOR = re.compile(r"(label)?(annotator|ann|rater|coder|worker|judge|labell?er|reviewer)(\d+|[a-e])(label)?")
NUMBERED_LABEL = re.compile(r"(label|tag|topic|category|class|intent)\d\d?")
SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "।", "؟")
CUT_AT_PUNCTUATION = "No blank line ends a sentence, so the sentences were cut at final punctuation."
UNLABELLED_FOLDERS = ("unlabelled", "unlabeled", "unsup")
# What describes an item without labelling it, however few values it takes.
BOOKKEEPING = _tiers("split fold weight count index batch version reviewed checked")
METADATA = BOOKKEEPING + _tiers(
    "set partition subset source origin dataset lang language locale country city date time timestamp year month "
    "day week created createdat updated updatedat author user username userid name url uri link domain site host "
    "file path filename note notes remark remarks comments meta metadata score confidence length no channel "
    "reviewer extra labelsource consensus consensusconfidence"
)
WRAPPERS = _tiers("meta metadata data")  # objects whose members are columns too
NOT_METADATA = _tiers(
    "id answer fileencoding labelconfidence idx index correctedlabel correctedby consensus consensusconfidence"
)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without case, accents, spaces, punctuation or a remark in brackets."""
    bare = re.sub(r"(?<=\S)\s*\([^()]*\)\s*$", "", name[:200])
    letters = (letter for letter in unicodedata.normalize("NFKD", bare) if not "\u0300" <= letter <= "\u036f")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", "".join(letters)).casefold()))


def matching(columns: Iterable[str], tiers: Tiers) -> list[str]:
    """The columns in the first tier that has any."""
    columns = list(columns)
    for tier in tiers:
        if found := [column for column in columns if plain(column) in tier]:
            return found
    return []


def is_named(column: str, *roles: Tiers) -> bool:
    return any(plain(column) in tier for tiers in roles for tier in tiers)


def split_in(name: str) -> str | None:
    """The split that a name such as en_ewt-ud-dev.conllu tells."""
    found = set(_SPLIT_NAME.findall(name.lower()))
    return found.pop() if len(found) == 1 else None


def quoted(values: Iterable[object], most: int = 12) -> str:
    """Names or values for a message."""
    shown = [repr(str(value)[:60]) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
