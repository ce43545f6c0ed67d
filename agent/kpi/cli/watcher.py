"""A conversation as a terminal shows it. The work goes to standard error, and the answer to standard output."""

import json
import sys
from collections.abc import Callable

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text as Line

from kpi import report
from kpi.analyses.reports import print_report
from kpi.assistant.conversations import events
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.turns.answers import full_text
from kpi.language import Phrases
from kpi.report.typography import printable
from kpi.tools.reports import reports_dir

_DRAFT_CHARACTERS = 600
_YES = ("y", "yes", "ok", "はい")
_NO = ("", "n", "no", "いいえ")


class TerminalWatcher:
    """Claude's text is shown while it streams and then erased, so that only a checked answer stays on the screen."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._console = Console(stderr=True, highlight=False)
        self._spinner = Spinner("dots", style="dim")
        self._live = Live(self._spinner, console=self._console, transient=True, redirect_stdout=False)
        self._say = Phrases("kpi.assistant", "en")
        self._draft = ""

    def __enter__(self) -> Callable[[Conversation, events.Event], None]:
        self._spin()
        return self.show

    def __exit__(self, *failure: object) -> None:
        self._live.stop()

    def show(self, conversation: Conversation, event: events.Event) -> None:
        match event:
            case events.Asked():
                self._say = Phrases("kpi.assistant", event.language)
            case events.Text() | events.Progress() | events.Retract():
                self._show_passing(event)
            case events.ToolCall():
                self._show_call(event)
            case events.ToolResult(name="draft", is_error=False) if not self._verbose:
                self._print(event.output.partition("\n")[2].rstrip())  # The diff, which the user is to judge.
            case events.ToolResult() if event.is_error or self._verbose:
                output = event.output if self._verbose else event.output.partition("\n")[0]
                # Calls run side by side, so a result may not stand under its own call.
                output = f"    {event.name}: " + output.replace("\n", "\n    ")
                self._print(output, "yellow" if event.is_error else "dim")
            case events.Notice():
                self._print(event.text)
            case events.Artifact():
                self._print(f"  → {reports_dir(conversation.project) / event.name}")
            case events.Plan():
                self._show_plan(conversation, event)
            case events.Question():
                self._show_question(conversation, event)
            case events.Answer() if event.usage:
                self._show_usage(event.model or "", event.usage)

    def _show_passing(self, event: events.Text | events.Progress | events.Retract) -> None:
        if isinstance(event, events.Retract):
            self._draft = ""
            if event.reason:
                self._print(f"  {event.reason}", "dim")
        elif isinstance(event, events.Text):
            self._draft += event.text
        shown = event.text if isinstance(event, events.Progress) else self._draft[-_DRAFT_CHARACTERS:]
        self._spinner.update(text=Line(printable(" ".join(shown.split())), "dim"))

    def _show_call(self, call: events.ToolCall) -> None:
        self._draft = ""
        self._spinner.update(text=Line(" "))
        given = json.dumps(call.input, ensure_ascii=False)
        if not self._verbose:
            given = " · ".join(filter(None, map(_brief, call.input.values())))
        line = Line.assemble("● ", (f"[{call.step}] " if call.step else "", "magenta"), (printable(call.name), "bold"))
        line.append(f" {printable(given)}", "dim")
        if not self._verbose:
            line.truncate(self._console.width, overflow="ellipsis")
        self._console.print(line, soft_wrap=True)

    def _show_plan(self, conversation: Conversation, plan: events.Plan) -> None:
        reply = self._read(self._say("terminal.plan"), plan.steps, self._say("terminal.approve"))
        if reply.lower() in _YES:
            conversation.approve()
        else:
            conversation.reject("" if reply.lower() in _NO else reply)

    def _show_question(self, conversation: Conversation, question: events.Question) -> None:
        labels = tuple(each.label for each in question.options) or question.choices
        numbered = {str(number): label for number, label in enumerate(labels, 1)}
        if reply := self._read(question.text, labels, self._say("terminal.choose")):
            conversation.reply(numbered.get(reply, reply))
        else:
            conversation.stop()

    def _show_usage(self, model: str, usage: events.Usage) -> None:
        counts = {"input": usage.tokens - usage.output_tokens, "cached": usage.cache_read_tokens}
        line = self._say("terminal.usage", model=model, requests=usage.requests, output=usage.output_tokens, **counts)
        searches = self._say("terminal.searches", searches=usage.web_searches) if usage.web_searches else ""
        self._print(line + searches, "dim")

    def _read(self, heading: str, items: tuple[str, ...], prompt: str) -> str:
        """The line that the user types, which is empty at the end of input."""
        self._live.stop()
        self._print(heading, "bold")
        for number, item in enumerate(items, 1):
            self._print(f"  {number}. {item}")
        self._console.print(Line(f"{prompt}: "), end="")
        reply = sys.stdin.readline().strip()
        if not sys.stdin.isatty():
            self._console.print()
        self._spin()
        return reply

    def _spin(self) -> None:
        if self._console.is_terminal:
            self._live.start()

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(Line(printable(text), style), soft_wrap=True)


def _brief(value: object) -> str:
    """A tool's input on one line. Of a mapping, such as a slide, only the first value is shown."""
    if isinstance(value, list):
        return ", ".join(map(_brief, value))
    return _brief(next(iter(value.values()), "")) if isinstance(value, dict) else " ".join(str(value).split())


def print_answer(conversation: Conversation, answer: events.Answer) -> None:
    diagnoses = [each.diagnosis for each in map(conversation.evidence, answer.evidence) if each.diagnosis]
    if answer.engine == "builtin" and diagnoses:
        print_report(diagnoses[0])
    else:
        report.print_markdown(full_text(answer), unverified=answer.unverified)
    if answer.unverified:
        figures = printable(", ".join(answer.unverified))
        print(f"\n{Phrases('kpi.assistant', answer.language)('terminal.unverified', figures=figures)}")
