import re

from kpi.question import vocabulary


def test_every_list_compiles_and_refers_only_to_lists_that_exist():
    """A name that no catalog has would match nothing, in silence."""
    lists = [(name, each) for section in vocabulary.sections("patterns") for name, each in section.items()]
    known = {name for name, _ in lists} | {name for section in vocabulary.sections("numbers") for name in section}
    used = {name for _, patterns in lists for each in patterns for name in re.findall(r"(?<!\?P)<([a-z_]+)>", each)}
    assert used <= known
    assert all(vocabulary.pattern(f"<{name}>").pattern for name, _ in lists)
