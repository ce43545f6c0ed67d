"""An answer as a thread shows it: the headline, a chart, and buttons."""

from contextlib import suppress
from importlib.util import find_spec

from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError

from kpi.analyses import find_analysis
from kpi.analyses.saved import save_result
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer
from kpi.language import Phrases
from kpi.report import chart_svg
from kpi.report.document import ChartBlock, Paragraph, Table, plain
from kpi.report.formats import TYPESETTER
from kpi.report.narrative import read_markdown
from kpi.result import Result
from kpi.team.server import Team
from kpi.team.sharing import link_to
from kpi.team.slack.poster import button, post
from kpi.watch.digest import Line

_MOST_LINES = 25
_LONGEST_LINE = 600


def post_answer(
    team: Team, client: WebClient, channel: str, thread: str, conversation: Conversation, answer: Answer
) -> None:
    say, found = Phrases("kpi.team", answer.language), map(conversation.evidence, answer.evidence)
    result = next(filter(None, (each.diagnosis or each.result for each in found)), None)
    buttons = [button(f"suggestion_{at}", each.label, value=answer.id) for at, each in enumerate(answer.suggestions)]
    if result:
        save_result(conversation.project, result)
        buttons.append(
            button("report", say("slack.report"), url=link_to(team, conversation.project, "result", result.id))
        )
    if answer.diagnosis:
        buttons += [button(each, say(f"slack.{each}"), value=answer.id) for each in ("right", "wrong")]
    post(client, channel, [_lines(answer, result)], thread, buttons)
    if result and (picture := _picture(result)):
        # The answer stands without its picture.
        with suppress(SlackClientError, OSError):
            client.files_upload_v2(
                channel=channel, thread_ts=thread, file=picture, filename="chart.png", alt_txt=result.subject
            )


def _lines(answer: Answer, result: Result | None) -> list[Line]:
    if result and result.analysis != "values" and answer.engine == "builtin":
        lines = [
            Line("heading", result.headline or result.conclusion),
            *(Line("item", each) for each in result.support),
        ]
        return [*lines, *(Line("note", each) for each in result.warnings)]
    say, lines = Phrases("kpi.report", answer.language), []
    for block in read_markdown(answer.text, answer.unverified):
        if isinstance(block, Paragraph):
            lines.append(
                Line(
                    "heading" if block.role == "heading" else "text", "".join(each.written(say) for each in block.text)
                )
            )
        elif isinstance(block, Table):
            lines += [
                Line("item", " · ".join(plain(cell.text) for cell in row)) for row in (block.columns, *block.rows)
            ]
        else:
            items = getattr(block, "items", ())
            lines += [Line("item", "".join(each.written(say) for each in item.text)) for item in items]
    shown = [Line(each.role, each.text[:_LONGEST_LINE]) for each in lines if each.text.strip()]
    return shown[:_MOST_LINES] + [Line("note", "…")] * (len(shown) > _MOST_LINES) or [Line("text", "…")]


def _picture(result: Result) -> bytes | None:
    """It needs the office extra."""
    document = find_analysis(result.analysis).document(result, "brief")
    blocks = (*document.opening, *(block for section in document.sections for block in section.blocks))
    chart = next((each.chart for each in blocks if isinstance(each, ChartBlock)), None)
    if not chart or not all(map(find_spec, TYPESETTER)):
        return None
    from kpi.report.typesetter import to_png

    return to_png(chart_svg(chart))
