from difflib import SequenceMatcher

import pytest
import yaml

from kpi.adoption.yaml_text import add
from kpi.errors import InputError

GRAIN = ["models", {"name": "a"}, "config", "meta", "grain"]


@pytest.mark.parametrize(
    "text",
    [
        "models:\n- name: a\n- name: b\n",
        "models:\n  - name: a",
        "\ufeffmodels:\r\n    -   name: a  # 注\r\n        description: |\r\n            x\r\n\r\n            y\r\n",
        "\ufeffmodels: [{name: a}, {name: b}]\n",
        "models:\n  - {name: a, config: {}}\n",
        "models:\n  - {name: a, config: {meta: {owner: x, }}}\n",
        "models:\n  - name: a\n    config:\n    tags: [x]\n",
        "models:\n  - name: a\n    config:\n      meta:\n        # why\n        aliases:\n          - x\n",
        "models:\n  - description: >\n      text\n    name: 'a'\n",
        '---\nmodels:\n  -\n    name: a\n    description: "two\n      lines"\n...\n',
        "models:\n  # a - note\n  - name: a\n    description: plain\n      and more\n",
    ],
)
def test_an_addition_moves_no_character(text):
    edited = add(text, GRAIN, ["id"])
    assert yaml.safe_load(edited)["models"][0]["config"]["meta"]["grain"] == ["id"]
    assert {edit for edit, *_ in SequenceMatcher(None, text, edited, False).get_opcodes()} == {"equal", "insert"}
    assert ("\r\n" in text) == (edited.count("\r\n") == edited.count("\n"))


@pytest.mark.parametrize(
    "items", [" [{name: x}]", "\n  - name: x\n    expr: y", "\n-   # first - of all\n    name: x", " []", ""]
)
def test_an_item_joins_a_list(items):
    before = yaml.safe_load(f"measures:{items}\n")["measures"] or []
    after = yaml.safe_load(add(f"measures:{items}\n", ["measures", {"name": "z"}], {"agg": "sum"}))["measures"]
    assert sorted(after, key=lambda each: each["name"]) == [*before, {"name": "z", "agg": "sum"}]


def test_what_people_wrote_stays():
    text = "models:\n  - name: a\n    config: {meta: {grain: one row a day}}\n"
    assert add(text, GRAIN, ["id"]) == text


def test_a_mapping_that_others_share_is_refused():
    with pytest.raises(InputError, match="without changing"):
        add("models:\n  - name: a\n    config: &c {meta: {owner: x}}\n  - name: b\n    config: *c\n", GRAIN, ["id"])
