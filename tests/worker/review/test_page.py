"""The page in Chromium. Everything but the phone is driven by the keyboard alone."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from sokuri.demo.campaigns import borderline_campaigns
from sokuri_pipelines.spam import SpamFilter
from tests.support.cluster import eventually
from tests.support.review import TOKEN, pair, verdict
from tests.support.servers import program

MARKUP = '<img src=x onerror="document.title=1"><a href="/x">여기</a> https://dorvik.top/a'

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    flags = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture
def visit(browser, serve):
    """Opens the page, which may neither fail, break its own policy, nor ask another site."""
    faults, pages = [], []

    def open_page(reviewer, fragment=f"#token={TOKEN}", **options):
        pages.append(page := browser.new_page(**{"locale": "en-GB"} | options))
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(reviewer.address) or faults.append(r.url))
        page.goto(reviewer.address + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
        page.keyboard.press(key)


def shown(page, selector):
    return expect(page.locator(f"section:not([hidden]) {selector}"))


def test_a_new_campaign_is_labelled_and_its_next_message_is_blocked(cluster, serve, visit):
    starter = SpamFilter()
    *seen, following = next(
        texts
        for campaign in borderline_campaigns()
        if (texts := list(dict.fromkeys(copy["text"] for copy in campaign)))
        and {verdict.action for verdict in starter.classify_texts(texts)} == {"review"}
    )
    worker = cluster.worker("spam", "ella").ready()
    cluster.verdicts_for(seen * 2)
    page = visit(serve().sees(campaigns=1))
    shown(page, ".copies").to_have_text("10 copies")
    shown(page, ".bubble mark >> nth=0").to_be_visible()
    assert TOKEN not in page.url

    press(page, "n")
    page.keyboard.type("Phishing\n")
    shown(page, ".made li").to_contain_text("phishinglearned")
    shown(page, ".empty").to_contain_text("Nothing is waiting")
    learned = [cluster.history()[0]["version"]]
    eventually(lambda: worker.version("spam") == worker.version("ella") == learned)
    (blocked,) = cluster.verdicts_for([following])
    assert (blocked["action"], blocked["category"]) == ("block", "phishing")
    assert blocked["stage"] != "label"

    page.reload()
    shown(page, ".made li").to_have_count(1)
    press(page, "u")
    shown(page, ".copies").to_have_text("10 copies")
    press(page, "1")
    shown(page, ".made li").to_contain_text(f"{starter.model.categories[1]}learned")


def test_pairs_are_accepted_edited_and_rejected_and_reach_the_export(cluster, serve, visit):
    cluster.send("chat.pairs", [pair(n, f"질문 {n}", score=1 - n / 100) for n in range(15)])
    page = visit(serve())
    shown(page, ".empty").to_be_visible()
    press(page, "]", "]")
    for keys, then in [("a", 1), ("r", 2), ("a", 3), ("u", 2), ("j", 3)]:
        shown(page, ".query").to_be_visible()
        press(page, keys)
        shown(page, ".query .bubble").to_have_text(f"질문 {then}")
    press(page, "e")
    page.keyboard.type(" or 8\n")  # letters that are shortcuts outside the box
    shown(page, ".made li").to_have_count(3)
    press(page, *"j" * 10)  # past the dozen that the page holds
    shown(page, ".query .bubble").to_have_text("질문 14")

    cluster.run("pairs", "export", "--accepted", "--out", "gold.jsonl")
    rows = map(json.loads, (cluster.folder / "gold.jsonl").read_text().splitlines())
    assert [(row["query"], row["response"]) for row in rows] == [
        ("질문 0", "일곱 시 어때?"),
        ("질문 3", "일곱 시 어때? or 8"),
    ]


def test_the_second_reviewer_keeps_the_item_in_hand_and_is_told(cluster, serve, visit):
    cluster.send("sms.review", [verdict(1, "첫째 광고"), verdict(2, "둘째 광고", probability=0.9)])
    other = serve()
    page = visit(other, locale="ko-KR")
    shown(page, ".bubble").to_have_text("첫째 광고")
    other.label(other.ask("campaigns")[0], "loan")
    expect(page.locator("#campaign-count")).to_have_text("1")
    page.dispatch_event("body", "keydown", {"key": "ㅗ", "code": "KeyH"})  # a Korean layout
    expect(page.get_by_role("alert")).to_contain_text("다른 사람이 결정했습니다")
    shown(page, ".bubble").to_have_text("둘째 광고")
    assert cluster.values(1, "sms.labels") == [{"text": "첫째 광고", "label": "loan"}]


def test_a_wrong_block_is_found_and_released(cluster, serve, visit):
    cluster.send("sms.spam", [verdict(1, "대출 상담", "block"), verdict(2, "인증 번호", "block")])
    page = visit(serve())
    shown(page, ".empty").to_be_visible()
    press(page, "]")
    shown(page, ".blocked li").to_have_count(2)
    press(page, "/")
    page.keyboard.type("인증")
    shown(page, ".blocked li").to_have_count(1)
    press(page, "Tab", "Enter")
    expect(page.locator("dialog[open]")).to_contain_text("인증 번호")
    press(page, "Shift+Tab", "Enter")
    shown(page, ".blocked li").to_contain_text("Released")
    assert [(v["id"], v["released"]) for v in cluster.values(1, "sms.clean")] == [("m2", True)]


def test_every_view_shows_markup_as_text_and_fits_a_phone(cluster, serve, visit):
    text = f"😀 {MARKUP} 표 하나만 고치면 되요 {'w' * 80}"
    for kind in ("spam", "spell"):
        cluster.run("model", "push", "--starter", kind)
    cluster.send("sms.review", [verdict(n, f"{text} {'가' * n}", sender=MARKUP) for n in range(2)])
    cluster.send("sms.spam", [verdict(MARKUP, text, "block", sender=MARKUP)])
    cluster.send("chat.pairs", [pair(n, text, text) for n in range(2)])
    phone = {"viewport": {"width": 340, "height": 640}, "has_touch": True, "locale": "ko-KR"}
    page = visit(serve(), **phone)
    for name in ("스팸", "차단함", "대화 쌍", "해 보기"):
        page.get_by_role("link", name=name).tap()
        if name == "해 보기":
            page.fill("#trial", text)
            shown(page, "#trial-verdict .bubble").to_have_text(text)
            shown(page, "#trial-spelling del:has-text('되') + ins").to_contain_text("돼")
        shown(page, ".work").to_contain_text(MARKUP)
        assert page.locator("main a, main img[src=x]").count() == 0
        assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")


def test_without_the_token_the_page_asks_for_it(cluster, serve, visit):
    cluster.send("sms.review", [verdict(1, "광고")])
    page = visit(serve(), "#token=wrong", locale="fr-FR")
    expect(page.get_by_role("alert")).to_contain_text("not this server’s")
    assert "광고" not in page.locator("main").inner_text()
    page.keyboard.type(f"{TOKEN}\n")
    shown(page, ".bubble").to_have_text("광고")


def test_a_page_on_another_site_can_neither_read_nor_post(cluster, serve, visit, tmp_path):
    cluster.send("chat.pairs", [pair(1)])
    reviewer = serve()
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        signed_in = visit(reviewer)
        shown(signed_in, ".empty").to_be_visible()
        with signed_in.expect_popup() as opened:
            signed_in.evaluate("url => { open(url) }", f"http://127.0.0.1:{site.server_port}/")
        outcomes = opened.value.evaluate(
            """async ([url, token]) => {
              const body = JSON.stringify({ id: "p1", decision: "accept" });
              const post = (name, more) => fetch(url + name, { method: "POST", ...more });
              const headers = { Authorization: `Bearer ${token}` };
              const tries = await Promise.allSettled([
                post("pairs", { headers }),
                post("decide", { headers, body }),
                post("decide", { body, mode: "no-cors", credentials: "include" }),
              ]);
              return tries.map((one) => one.status);
            }""",
            [f"{reviewer.address}api/", TOKEN],
        )
        site.shutdown()
    assert outcomes == ["rejected"] * 3
    assert cluster.read("chat.decisions") == []
