"""What every block of `kpi.yml` has in common."""

from pydantic import BaseModel, ConfigDict, model_validator

from kpi.errors import suggest


class Section(BaseModel):
    """Keys may be typed in any letter case, with hyphens or spaces. A key left empty keeps its default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, block: object) -> object:
        if not isinstance(block, dict):
            return block
        keys = {str(key).strip().lower().replace("-", "_").replace(" ", "_"): value for key, value in block.items()}
        for key in keys.keys() - cls.model_fields.keys():
            raise ValueError(f"there is no setting {key!r}.{suggest(key, cls.model_fields)}")
        return {key: value for key, value in keys.items() if value is not None}
