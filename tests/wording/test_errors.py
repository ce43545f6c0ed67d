import ast
from pathlib import Path

import pytest

import kpi
from kpi.errors import InputError
from kpi.period import Period
from kpi.wording.errors import translated, translations


def texts_in_source():
    for path in Path(kpi.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.JoinedStr):
                yield "".join(each.value if isinstance(each, ast.Constant) else "{}" for each in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def test_each_key_is_still_a_sentence_of_the_source_and_its_blanks_fit():
    source = "\n".join(texts_in_source())
    assert [key for key in translations() if key not in source] == []
    for key, japanese in translations().items():
        blanks = [f"v{number}" for number in range(key.count("{}"))]
        assert translated(key.format(*blanks), "ja") == japanese.format(*blanks)


def test_a_real_error_is_told_in_the_language_asked_for():
    with pytest.raises(InputError) as refused:
        Period.parse("2026-03-15..2026-03-09")
    assert translated(str(refused.value), "en") == str(refused.value)
    assert not any(each.isascii() and each.isalpha() for each in translated(str(refused.value), "ja"))


def test_what_has_no_translation_is_kept_and_japanese_is_left_alone():
    told = translated("There is no metric 'a. b'. The moon is full.", "ja")
    assert told == "指標 'a. b' はありません。\n詳細（英語）：The moon is full."
    assert translated(told, "ja") == told
    assert translated("Disk on fire", "ja").startswith("処理できませんでした。")
