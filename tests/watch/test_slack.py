import json
import time

import pytest

from kpi.errors import InputError, KpiError
from kpi.watch.digest import Line
from kpi.watch.slack import find_webhook, post

TITLE = [Line("title", "A & <!channel>")]


def test_words_are_sent_as_text_and_never_as_a_mention(webhook):
    post(find_webhook(), [TITLE, [Line("item", "<!here> *now*", "https://example.com/7")]])
    (message,) = (each.query for each in webhook.requests)
    assert message["text"] == "A &amp; &lt;!channel&gt;"
    words, _, link = message["blocks"][1]["elements"][0]["elements"][0]["elements"]
    assert (words, link["text"]) == ({"type": "text", "text": "<!here> *now*"}, "example.com")


def test_a_long_digest_is_split_within_slack_s_limits(webhook):
    post(find_webhook(), [TITLE, *[[Line("text", "short")]] * 80, *[[Line("text", "x" * 700)]] * 40])
    messages = [each.query["blocks"] for each in webhook.requests]
    assert sum(map(len, messages)) == 121
    assert all(len(each) <= 50 and len(json.dumps(each)) < 12_000 for each in messages)


def test_a_429_is_waited_out(webhook, monkeypatch):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    webhook.trouble = {1: (429, "rate_limited", {"Retry-After": "7"})}
    post(find_webhook(), [TITLE])
    assert (len(webhook.requests), int(sum(waits))) == (2, 7)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((410, "channel_is_archived"), "archived"),
        ((200, "<html>"), "SLACK_WEBHOOK_URL"),
        (("hang up", ""), "Can't post"),
    ],
)
def test_a_failure_is_named_without_the_address_and_not_posted_again(webhook, answer, cause):
    webhook.trouble = {1: answer}
    with pytest.raises(KpiError, match=cause) as caught:
        post(find_webhook(), [TITLE])
    assert ("secret-path" in str(caught.value), len(webhook.requests)) == (False, 1)


def test_an_address_that_is_missing_or_not_https_is_refused(monkeypatch):
    with pytest.raises(KpiError, match="SLACK_WEBHOOK_URL is not set"):
        find_webhook()
    monkeypatch.setenv("SLACK_WEBHOOK_URL", "http://hooks.invalid/secret")
    with pytest.raises(InputError, match="https://"):
        find_webhook()
