"""What every collector of a web service must do, through its real client, and then what is particular to each."""

import time
from datetime import date, datetime, timedelta

import pytest

from tests.context.collectors.services import PAGE, TOKEN, Feed, GitHub, JiraCloud, JiraDataCenter, Notion, Slack, ago

TEXTS = [f"Released the checkout change number {word}" for word in ("one", "two", "three", "four", "five")]
VARIABLES = ("SLACK_BOT_TOKEN", "JIRA_API_TOKEN", "NOTION_TOKEN", "GITHUB_TOKEN")


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("JIRA_EMAIL", "bot@example.com")
    for name in VARIABLES:
        monkeypatch.setenv(name, f"{TOKEN}\n")


@pytest.fixture(params=[Slack, JiraCloud, JiraDataCenter, Notion, GitHub, Feed])
def service(request):
    with request.param() as running:
        for text in TEXTS:
            running.post(text)
        yield running


def held(memory):
    return [text for entry in memory.search(limit=100) for text in TEXTS if text in entry.text]


def test_pages_to_the_end_with_dates_and_links(service, gather, memory):
    outcome = gather(service.source)
    assert outcome.error is None
    assert sorted(held(memory)) == sorted(TEXTS)
    in_tokyo = {(item["at"] + timedelta(hours=9)).date() for item in service.items}
    assert {entry.date for entry in outcome.added} == in_tokyo
    clocks = {f"{item['at'] + timedelta(hours=9):%H:%M}" for item in service.items}
    assert {f"{entry.time:%H:%M}" for entry in memory.search()} == clocks
    assert len({entry.url for entry in outcome.added}) == len(TEXTS)


def test_waits_as_long_as_a_429_asks(service, gather, memory, waits):
    service.trouble = {1: service.limited, 3: service.limited}
    assert gather(service.source).error is None
    assert [int(wait) for wait in waits] == [7, 7]
    assert len(held(memory)) == len(TEXTS)


def test_gives_up_on_a_limit_that_never_lifts(service, gather):
    service.trouble = dict.fromkeys(range(100), service.limited)
    assert "later" in gather(service.source).error
    assert service.listings == 5


def test_a_failure_midway_keeps_the_cursor_and_hides_the_token(service, gather, memory, project):
    service.down_from = 2
    outcome = gather(service.source)
    assert outcome.error
    assert TOKEN not in outcome.error
    assert "Basic Y" not in outcome.error
    assert len(held(memory)) == 2
    service.down_from = None
    assert gather(service.source).error is None
    assert sorted(held(memory)) == sorted(TEXTS)
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.root.rglob("*") if path.is_file())


@pytest.mark.parametrize("answer", [("hang up", ""), (200, "<html>Sign in</html>"), (200, {"ok": True, "x": 1})])
def test_a_dropped_connection_or_a_strange_answer_is_a_plain_error(service, gather, answer):
    service.trouble = dict.fromkeys(range(100), answer)
    outcome = gather(service.source)
    assert outcome.error
    assert not outcome.added


def test_an_empty_source_writes_nothing(service, gather, project):
    service.items.clear()
    outcome = gather(service.source)
    assert (outcome.error, outcome.added) == (None, [])
    assert not project.knowledge_dir.exists()


def test_a_second_run_fetches_less_and_changes_nothing(service, gather, project):
    gather(service.source)
    written, first = (project.knowledge_dir / "memory.md").read_bytes(), service.listings
    outcome = gather(service.source)
    assert (outcome.error, outcome.added, outcome.updated) == (None, [], [])
    assert (project.knowledge_dir / "memory.md").read_bytes() == written
    assert service.listings == first + 1 or isinstance(service, Slack)


def test_an_edited_item_is_updated_in_place(service, gather, project):
    gather(service.source)
    before = (project.knowledge_dir / "memory.md").read_text().splitlines()
    service.edit(4, "Rolled the whole change back")
    assert len(gather(service.source).updated) == 1
    after = (project.knowledge_dir / "memory.md").read_text().splitlines()
    [(old, new)] = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    assert TEXTS[3] in old
    assert "Rolled the whole change back" in new


def test_a_wrong_token_names_its_variable(service, gather, monkeypatch):
    for name in VARIABLES:
        monkeypatch.setenv(name, "not-the-token")
    error = gather(service.source).error
    assert error is None if isinstance(service, Feed) else any(name in error for name in VARIABLES)


def test_slack_keeps_threads_and_leaves_out_chatter(gather):
    with Slack() as slack:
        for chatter in (
            ":tada: :+1:",
            "Thanks a lot <@U1>!",
            "了解です、ありがとうございます！",
            "good morning all",
            "",
        ):
            slack.post(chatter)
        slack.post("<@U1> has joined the channel", fields={"subtype": "channel_join"})
        replies = [(ago(days=2), "lgtm"), (ago(days=2, minutes=-1), "Only on iOS for now"), (ago(days=1), "値上げ完了")]
        slack.post("<!here> <https://example.com|New checkout> is live &amp; well", replies=replies)
        slack.post("", fields={"subtype": "bot_message", "attachments": [{"fallback": "Deploy 42 finished"}]})
        outcome = gather(slack.source)
    assert sorted(outcome.texts) == [
        "Deploy 42 finished",
        "New checkout is live & well ↳ Only on iOS for now ↳ 値上げ完了",
    ]
    assert all(entry.url.startswith("https://team.example.com/archives/C1/p1") for entry in outcome.added)


def test_slack_reads_what_apps_put_in_blocks_and_attachments(gather):
    def said(text):
        return {"type": "mrkdwn", "text": text}

    button = {"type": "button", "text": said("Roll back"), "value": "undo"}
    blocks = [
        {"type": "header", "text": said("Deploy finished")},
        {"type": "section", "text": said("*New checkout* for <https://example.com|iOS>"), "accessory": button},
        {"type": "section", "fields": [said("Env: production")]},
        {"type": "actions", "elements": [button]},
        {"type": "context", "elements": [{"type": "image", "alt_text": "avatar"}, said("by <@U1>")]},
    ]
    card = {"fallback": "[no preview]", "title": "Tag manager", "fields": [{"title": "Version", "value": "12"}]}
    parts = [{"type": "text", "text": "Fees <up> by 1"}, {"type": "text", "text": "0% today"}]
    typed = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": parts}]}]
    preview = {"from_url": "https://example.com", "text": "An advert"}
    with Slack() as slack:
        slack.post("New notification", fields={"bot_id": "B1", "blocks": blocks})
        slack.post("Published", fields={"bot_id": "B1", "attachments": [card, {"blocks": blocks[2:3]}]})
        slack.post("", fields={"bot_id": "B1", "blocks": typed})
        slack.post("Raised the fees", fields={"blocks": typed, "attachments": [preview]})
        assert sorted(gather(slack.source).texts) == [
            "Deploy finished New checkout for iOS Env: production by",
            "Fees <up> by 10% today",
            "Published Tag manager Version 12 Env: production",
            "Raised the fees",
        ]


def test_jira_sends_a_scoped_token_through_the_gateway_and_links_to_the_site(gather):
    class Gateway(JiraCloud):
        def answer(self, request):
            _, is_routed, request.path = request.path.partition("/ex/jira/1a-2b")
            return super().answer(request) if is_routed else (401, "Client must be authenticated")

    with Gateway() as jira:
        jira.post("New form", statuses=["Review", "Review", "Done"])
        source = jira.source | {"statuses": "done", "api_url": jira.url}
        assert "needs `cloud_id`" in gather(source).error
        [entry] = gather(source | {"cloud_id": "1a-2b"}).added
    assert (entry.text, entry.url) == ("WEB-1 New form → Done", f"{jira.url}/browse/WEB-1")


def test_slack_reads_an_old_thread_again_only_when_it_has_a_new_reply(gather):
    with Slack() as slack:
        slack.post("The tag is being replaced", ago(days=9), replies=[(ago(days=8), "Started with the cart")])
        gather(slack.source)
        gather(slack.source)
        assert sum(request.path.endswith("replies") for request in slack.requests) == 1
        slack.items[0]["replies"].append((ago(seconds=5), "Finished everywhere"))
        assert gather(slack.source).updated[0].text.endswith("Finished everywhere")


def test_slack_reports_an_error_that_comes_as_200(gather):
    with Slack() as slack:
        assert "channel's ID" in gather(slack.source | {"channel": "#general"}).error


@pytest.mark.parametrize("edition", [JiraCloud, JiraDataCenter])
def test_jira_reads_a_long_history_and_only_the_chosen_statuses(edition, gather):
    bodies = []
    with edition() as jira:
        jira.post("New form", statuses=["Released", "In Progress", "Review", "Done"])
        source = jira.source | {"statuses": "released, done"}
        outcome = gather(source, summarise=lambda items, area: [bodies.append(i.body) or i.text for i in items])
    assert sorted(outcome.texts) == ["WEB-1 New form → Done", "WEB-1 New form → Released"]
    assert [body.strip() for body in bodies] == ["In full"] * 2


def test_notion_goes_on_past_the_limit_of_one_query(gather):
    with Notion() as notion:
        notion.result_limit = 3
        for text in TEXTS * 2:
            notion.post(text)
        assert len(gather(notion.source).added) == 10


def test_notion_takes_dates_and_choices_from_properties(gather):
    when = {"type": "date", "date": {"start": "2026-03-01", "end": "2026-03-07T16:00:00.000Z"}}
    tags = {"type": "multi_select", "multi_select": [{"name": "ios"}]}
    with Notion() as notion:
        notion.post("Sale", properties={"When": when, "Tags": tags, "Owner": {"type": "people", "people": [{}]}})
        notion.post("Not scheduled", properties={"When": {"type": "date", "date": None}})
        [entry] = gather(notion.source).added
        assert (entry.text, entry.date, entry.end) == ("Sale (ios)", date(2026, 3, 1), date(2026, 3, 8))
        assert "Did you mean When" in gather(notion.source | {"date_property": "Wen"}).error


def test_github_leaves_out_drafts_and_unmerged_work(gather):
    notes = "## What's Changed\r\n* New cart by @someone in https://git.example.com/1\r\n\r\n**Full Changelog**: x"
    with GitHub() as github:
        github.post("v2", release={"body": notes})
        github.post("v3", release={"draft": True})
        github.post("v3-rc", release={"prerelease": True})
        github.post("Abandoned", merged=False)
        github.post("Faster search")
        assert sorted(gather(github.source).texts) == ["Faster search (#5)", "v2: New cart"]


def test_github_asks_for_no_more_releases_than_it_gives(gather, monkeypatch):
    monkeypatch.setattr("kpi.context.collectors.github._MOST_RELEASES", PAGE)
    with GitHub() as github:
        for number in range(PAGE + 1):
            github.post(f"v{number}", release={"body": ""})
        assert sorted(gather(github.source).texts) == [f"v{number + 1}" for number in range(PAGE)]


def test_github_waits_for_its_limit_to_reset_unless_that_is_far_off(gather, waits):
    def spent(seconds):
        headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
        return 403, {"message": "API rate limit exceeded"}, headers

    with GitHub() as github:
        github.trouble = {
            1: spent(30),
            2: (403, {"message": "You have exceeded a secondary rate limit"}),
            4: spent(3000),
        }
        assert gather(github.source).error is None
        assert 20 < waits[0] <= 31
        assert waits[1] >= 60
        assert "limiting requests" in gather(github.source).error


def test_a_token_does_not_follow_a_link_to_another_server(gather):
    with GitHub() as github, GitHub() as other:
        github.trouble = {1: (200, [], {"Link": f'<{other.url}/repos/acme/shop/pulls>; rel="next"'})}
        assert "another host" in gather(github.source).error
        assert other.requests == []


def test_an_atom_file_is_filtered_by_keyword_and_dated_in_the_business_zone(gather, project):
    day = ago(days=5).date()
    entries = [("検索の&lt;b&gt;コアアップデート&lt;/b&gt;", f"{day}T20:00:00Z"), ("Football", f"{day}T01:00:00Z")]
    body = "".join(
        f'<entry><id>{at}</id><title type="html">{t}</title><updated>{at}</updated></entry>' for t, at in entries
    )
    undated = "<entry><id>x</id><title>アップデート</title></entry>"
    (project.root / "a.xml").write_text(f'<feed xmlns="http://www.w3.org/2005/Atom">{body}{undated}</feed>', "utf-8")
    outcome = gather({"type": "feed", "path": "a.xml", "keywords": ["アップデート"]})
    assert [(entry.text, entry.date) for entry in outcome.added] == [("検索の コアアップデート", day + timedelta(1))]
    assert "no date" in outcome.notes[0]


def test_a_private_address_is_never_shown(gather, monkeypatch):
    with Feed() as feed:
        monkeypatch.setenv("NEWS_URL", f"{feed.url}/private-abc123/news.xml")
        feed.trouble = {1: (404, {"message": f"No {feed.url}/private-abc123/news.xml"})}
        outcome = gather({"type": "feed", "url_env": "NEWS_URL"})
    assert "404" in outcome.error
    assert "abc123" not in outcome.error + outcome.name


def test_since_reaches_further_back_than_the_first_run(gather):
    with GitHub() as github:
        github.post("Long ago", datetime.fromisoformat("2020-05-05T00:00Z"))
        assert gather(github.source).added == []
        assert gather(github.source, since=date(2020, 1, 1)).texts == ["Long ago (#1)"]
