from tests.analyses.studies import shop  # noqa: F401
