import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regild.corpus.item import Item
from regild.formats.pages import capture
from regild.formats.pages.capture import Capture
from regild.formats.pages.extraction import extract
from regild.formats.pages.filters import clean_text

GERMAN = "Grüße aus München: die schönsten Plätze für Bücher, Käse und Gemüse – täglich geöffnet."
RUSSIAN = "Москва является столицей России, и в этом городе живёт очень много людей."
JAPANESE = "東京は日本の首都であり、多くの人々がここで働いて暮らしています。"
CHINESE = "北京是中国的首都，也是全国的政治和文化中心，有很多人在这里生活。"


def item(html, charset=None):
    return extract(Capture("page", html, charset=charset))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Tea &amp; cake</title><p>One<p>Two", "Tea & cake\nOne\nTwo"),
        ("<p>un<b>believ</b>able<br>next", "unbelievable\nnext"),
        ("<style>p{}</style><script>alert('<p>')</script>a<!-- no --><template>no</template>", "a"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a b\nc d"),
        ("<select><option>one<option>two</select><button>Go</button>on", "one two Go on"),
        ("<center>a</center><center>b</center><ol><li>c<li>d</ol>", "a\nb\nc\nd"),
        ("<pre>a   b\n c</pre>", "a b\nc"),
        ("<p>a&nbsp;b\n\n c&shy;d</p>", "a b cd"),
        ("<svg><title>icon</title><style>.a{}</style></svg>word<iframe><p>no</p></iframe>", "word"),
        ("<noscript>Enable JavaScript</noscript>", "Enable JavaScript"),
        ("<body><noscript>&lt;p&gt;Saved&lt;/p&gt;</noscript>", "Saved"),
        ("<title>Home</head><body><p>Hello</p>", "Home\nHello"),
        ("<!-- never closed><p>Hello", "Hello"),
        ("<frameset><frame src=a.html></frameset><noframes><p>Hello</p></noframes>", "Hello"),
        ('<?xml version="1.0"?><html><head><script src="a.js"/></head><body>Hello</body></html>', "Hello"),
        ("<div><p><b>never<i> closed</div></b>", "never closed"),
        ("<font>" * 600 + "deep", "deep"),
        ("<a>Home</a><a>About</a> (<a>more</a>)", "Home About (more)"),
        ("<ruby>災害<rt>さいがい</rt></ruby>に", "災害に"),
        ("Cafe\u0301", "Caf\xe9"),
        ("", ""),
    ],
    ids=lambda value: value[:30],
)
def test_text(html, text):
    assert item(html.encode()).text == text
    assert item(html).text == text


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        (GERMAN, "utf-8", None),
        (GERMAN, "utf-8", "iso-8859-1"),
        (GERMAN, "utf-8-sig", "windows-1252"),
        (GERMAN, "cp1252", None),
        (GERMAN, "cp1252", "iso-8859-1"),
        (GERMAN, "cp1252", "utf-8"),
        (GERMAN, "cp1252", "nonsense"),
        (GERMAN, "utf-16", "utf-8"),
        (GERMAN, "utf-16-le", None),
        (GERMAN, "utf-16-be", None),
        (RUSSIAN, "cp1251", None),
        (RUSSIAN, "cp1251", "utf-8"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (JAPANESE, "shift_jis", None),
        (JAPANESE, "euc-jp", "euc-jp"),
        (JAPANESE, "iso-2022-jp", "iso-2022-jp"),
        (CHINESE, "gbk", None),
        (CHINESE, "utf-8", "gb2312"),
    ],
    ids=lambda value: str(value)[:11].encode("ascii", "ignore").decode(),
)
def test_charsets(text, encoding, declared):
    meta = f'<meta charset="{declared}">' if declared else ""
    assert item(f"<html>{meta}<p>{text}</p>".encode(encoding)).text == text


def test_the_servers_charset_outranks_the_pages():
    html = f"<meta charset=windows-1252><p>{RUSSIAN}".encode("koi8-r")
    assert item(html, "koi8-r").text == RUSSIAN
    assert item(f"<p>{GERMAN}".encode("cp1252"), "no-such-charset").text == GERMAN


def test_a_character_cut_in_half_does_not_garble_the_page():
    assert item(f"<p>{GERMAN} Tsch".encode() + b"\xc3...").text == f"{GERMAN} Tsch..."


def test_a_byte_order_mark_before_a_code_page():
    assert item(codecs.BOM_UTF8 + f"<p>{GERMAN}".encode("cp1252")).text == GERMAN


def test_keys():
    first, restyled = item("<div><p>a</p><p>b</p></div>").page, item('<DIV class="x"><p>c</p><p>d</p></DIV>').page
    assert first == item(b"<div><p>a</p><p>b</p></div>").page
    assert first.bytes_key != restyled.bytes_key
    assert first.tree_key == restyled.tree_key
    assert first.tree_key != item("<div><p>a</p></div><p>b</p>").page.tree_key


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (lambda: b"a" * (capture.PAGE_BYTES + 1), capture.TOO_LARGE),
        (lambda: b"<br>" * (capture.PAGE_TAGS + 1), capture.TOO_MANY_TAGS),
        (lambda: "<p>" + "".join(f"<b id={n}>" for n in range(40)) + "<p>x" * 20_000, capture.TOO_MANY_TAGS),
        (lambda: b"<div>" * 5_000, capture.TOO_DEEP),
        (lambda: bytes(range(256)) * 4, capture.NOT_TEXT),
        (lambda: b"%PDF-1.7 ...", capture.NOT_TEXT),
    ],
)
def test_limits(make, refusal):
    assert item(make()) == refusal


PIECES = (
    "<p> </p> <table> <td> <tr> <svg> <math> <title> </title> <noscript> </noscript> <frameset> <template> <select> "
    "<pre> <xmp> <!-- --> <?xml &lt;/b&gt; <head> <body> <img> <textarea> <option> <meta charset=utf-16> word é \0"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=25), st.binary(max_size=6))
def test_any_markup_gives_tidy_text_or_a_refusal(pieces, noise):
    found = item("".join(pieces).encode() + noise)
    if isinstance(found, Item):
        assert found.text == "\n".join(" ".join(line.split()) for line in found.text.splitlines() if line)
    else:
        assert found == capture.NOT_TEXT


def test_the_papers_cleaning():
    text = "Buy NOW at https://a.onion/x or www.b.com!\nHost 10.0.0.1, 2FA, and/or e-mail. Café"
    assert clean_text(text) == "buy now at or host and/or e-mail. caf"
