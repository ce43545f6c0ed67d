"""What a tool is: a typed input, whose docstring is the description, and a function."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, ValidationError, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from kpi.analyses.diagnosis.result import StepName
from kpi.errors import InputError
from kpi.period import Period
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.workspace import Workspace

_LIMITS = ("minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "propertyNames", "default")
_SAID_IN_THE_METHOD = ("YYYY-MM-DD..YYYY-MM-DD", "SQL condition on dimensions")

Days = Annotated[
    Period,
    BeforeValidator(lambda text: Period.parse(text) if isinstance(text, str) else text),
    PlainSerializer(str),
    WithJsonSchema({"type": "string", "description": "YYYY-MM-DD..YYYY-MM-DD"}),
]
Where = Annotated[str, Field(description="SQL condition on dimensions")]
Purpose = Annotated[Literal["sanity", "cross_check"], Field(description="Set when the query is such a check")]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, str_max_length=20_000)


InputT = TypeVar("InputT", bound=Input)
Access = Literal["catalog", "warehouse", "casefile", "files"]


@dataclass(frozen=True)
class Tool(Generic[InputT]):
    """`access` is the most that it touches: it reads the catalog or the warehouse, uses earlier results, or writes."""

    name: str
    takes: type[InputT]
    run: Callable[[Workspace, Casefile, InputT], Output]
    access: Access
    step: StepName

    @property
    def description(self) -> str:
        return " ".join((self.takes.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        schema = self.takes.model_json_schema(schema_generator=_Terse)
        return {key: value for key, value in schema.items() if key != "description"}

    @property
    def short_schema(self) -> dict[str, Any]:
        """For Claude's loop, which sends every schema with every request.

        It leaves out defaults, limits, which a refusal names, and the forms of `period` and `where`, which the method
        gives once.
        """
        return _shortened(self.schema)

    def read(self, given: Mapping[str, object]) -> InputT:
        try:
            return self.takes.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
            takes = ", ".join(self.takes.model_fields) or "no input"
            raise InputError(f"Fix the input and call again. {faults}. {self.name} takes: {takes}.") from None


def tool(access: Access, step: StepName) -> Callable[[Callable[[Workspace, Casefile, InputT], Output]], Tool[InputT]]:
    """Makes a tool named after the function. `step` is the verification step that its calls serve."""

    def make(run: Callable[[Workspace, Casefile, InputT], Output]) -> Tool[InputT]:
        *_, given = inspect.signature(run).parameters.values()
        return Tool(run.__name__, given.annotation, run, access, step)

    return make


def _shortened(schema: dict[str, Any]) -> dict[str, Any]:
    short = {key: value for key, value in schema.items() if key not in _LIMITS and value not in _SAID_IN_THE_METHOD}
    for key in short.keys() & {"items", "additionalProperties"}:
        short[key] = _shortened(short[key])
    for key in short.keys() & {"properties", "$defs"}:
        short[key] = {name: _shortened(each) for name, each in short[key].items()}
    return short


class _Terse(GenerateJsonSchema):
    """Schemas are sent with every request, so they leave out titles, empty defaults and `or null`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return super().default_schema(schema) if schema.get("default") else self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        whole = super().model_schema(schema)
        return {key: value for key, value in whole.items() if key not in ("title", "additionalProperties")}
