"""dbt's error messages can quote the value that broke a model, so those near personal data are withheld."""

from os.path import commonprefix

from kpi.catalog import Catalog

_WITHHELD = "(withheld, since it may quote personal data; dbt's log has it)"
_OPENING = 16


def without_quoted_values(text: str, catalog: Catalog) -> str:
    """The text without those messages, even where it holds only the beginning of one."""
    messages = {
        failure.message
        for failure in catalog.pipeline_status().failures
        if "error" in failure.status and failure.message and _touches_personal_data(catalog, failure.nodes)
    }
    for opening in {message[:_OPENING] for message in messages}:
        first, *rests = text.split(opening)
        quoted = [max(_shared(opening + rest, each) for each in messages) - len(opening) for rest in rests]
        text = first + "".join(_WITHHELD + rest[length:] for rest, length in zip(rests, quoted, strict=True))
    return text


def _shared(text: str, message: str) -> int:
    return len(commonprefix([text, message]))  # noqa: RUF071 (these are sentences, not paths)


def _touches_personal_data(catalog: Catalog, unique_ids: tuple[str, ...]) -> bool:
    """A column may be marked only in the mart, so what lies downstream counts too."""
    near = {node.unique_id for each in unique_ids for node in (*catalog.upstream(each), *catalog.downstream(each))}
    return any(map(catalog.pii_columns, (*unique_ids, *near)))
