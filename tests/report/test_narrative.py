from io import StringIO

import pytest
from rich.console import Console

from kpi.report import print_markdown
from tests.report.reading import answer_html


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**Down** by *a lot* in `cvr`", "<p><strong>Down</strong> by <em>a lot</em> in <code>cvr</code></p>"),
        ("**「広告」**が原因", "<p><strong>「広告」</strong>が原因</p>"),
        ("# Cause", "<h3>Cause</h3>"),
        ("> quoted", "<p>quoted</p>"),
        ("<b>raw</b>", "<p>&lt;b&gt;raw&lt;/b&gt;</p>"),
        ("[docs](https://a.example/x)", '<p>docs<span class="muted"> (https://a.example/x)</span></p>'),
        ("![chart](https://a.example/x)", '<p>chart<span class="muted"> (https://a.example/x)</span></p>'),
        ("<https://a.example/x>", "<p>https://a.example/x</p>"),
        ("So [q12]", '<p>So <span class="evidence" data-query="q12">q12</span></p>'),
        ("3. a\n   - b\n4. c", '<ol start="3"><li>a<ul><li>b</li></ul></li><li>c</li></ol>'),
        (
            "1. a\n   ```\n   x\n   ```\n2. b",
            '<ol><li>a</li></ol><pre><code>x</code></pre><ol start="2"><li>b</li></ol>',
        ),
        ("1.\n2. b", "<ol><li></li><li>b</li></ol>"),
        ("So [e1.q2]", '<p>So <span class="muted">[e1.q2]</span></p>'),
        ("", ""),
    ],
)
def test_markdown(markdown, expected):
    assert answer_html(markdown).replace("\n", "") == expected


def test_a_column_of_figures_is_set_flush_right():
    table = answer_html("| a | b |\n|---|---|\n| ios | -1.4 pp |\n| web | ¥1,200 |")
    assert '<tr><td>web</td><td class="number">¥1,200</td></tr>' in table


def test_a_table_with_no_rows_keeps_its_heading():
    assert "Device" in answer_html("| Device |\n|---|")


def test_an_unverified_figure_is_marked_only_where_it_stands_whole():
    marked = answer_html("12% and **12%**, not 112% or 3.12%", ["12%"])
    assert marked.count("<mark") == 2
    assert marked.endswith("not 112% or 3.12%</p>")


def test_a_terminal_gets_the_words_and_no_link():
    console = Console(file=StringIO(), force_terminal=True, color_system=None)
    print_markdown("[a](https://a.example) costs 5%", console, ["5%"])
    assert console.file.getvalue() == "a (https://a.example) costs 5% (unverified)\n"
