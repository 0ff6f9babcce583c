import pytest
from support import topic_rows

from regild import Project
from regild.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from regild.errors import InputError
from regild.features import default_encoder

ENGLISH = ["Shares fell sharply after a profit warning", "Late goal wins cup final", "How do I reset my card?"]
FRENCH = ["Les actions ont chuté après un avertissement", "Un but tardif remporte la coupe", "Où est ma carte ?"]
CHINESE = ["今天股票市场大幅上涨", "球队赢得了比赛", "科学家发现了新的行星"]
HAUSA = ["Shugaban kasa ya ce za a gudanar da zabe", "Mutane da dama sun mutu a hatsarin mota", "Ana ruwa a Kano"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH, ("en", [ENGLISH_ENCODER])),
        (["", "42", "3.14"], ("en", [ENGLISH_ENCODER])),
        ([row["text"] for row in topic_rows()[0]], ("en", [ENGLISH_ENCODER])),
        (ENGLISH * 100 + CHINESE * 5, ("en", [ENGLISH_ENCODER])),
        (FRENCH, ("fr", [MULTILINGUAL_ENCODER, ENGLISH_ENCODER])),
        (ENGLISH * 500 + FRENCH * 300, ("fr", [MULTILINGUAL_ENCODER, ENGLISH_ENCODER])),
        (CHINESE, ("zh", [MULTILINGUAL_ENCODER])),
        (HAUSA, ("ha", [ENGLISH_ENCODER])),
    ],
)
def test_the_language_decides(texts, expected):
    assert default_encoder.rank_encoders(texts) == expected


def rows(texts):
    return [{"text": text, "label": "ab"[number % 2]} for number, text in enumerate(texts)]


def test_the_choice_is_told_and_outlasts_texts_in_another_language(tmp_path, caplog):
    with Project.create(tmp_path / "p", rows(CHINESE)) as project:
        project.add(rows(ENGLISH * 20), prepare=False)
    with Project.open(tmp_path / "p") as project:
        assert project.status().encoder == MULTILINGUAL_ENCODER
    assert f"The encoder is {MULTILINGUAL_ENCODER}" in caplog.text


@pytest.mark.parametrize(
    ("texts", "chosen", "said"), [(FRENCH, ENGLISH_ENCODER, ENGLISH_ENCODER), (CHINESE, None, "n-grams alone")]
)
def test_a_model_that_cannot_be_had_gives_way_to_the_next_best(texts, chosen, said, monkeypatch):
    def find_model(name):
        if name == MULTILINGUAL_ENCODER:
            raise InputError("no connection")

    warnings = []
    monkeypatch.setattr(default_encoder, "find_model", find_model)
    monkeypatch.setattr(default_encoder.logger, "warning", lambda message, *values: warnings.append(message % values))
    with Project.create(None, rows(texts)) as project:
        assert project.status().encoder == chosen
    assert f"(no connection), so regild goes on with {said}" in warnings[0]
