import pytest

from tests.catalog.manifests import model


def column(name, pii):
    return {"name": name, "config": {"meta": {"pii": pii}}}


@pytest.mark.parametrize(
    ("selected", "personal"),
    [
        ("*", {"email"}),
        ("lower(email) as contact", {"email", "contact"}),
        ("{{ tidy('email') }} as contact", {"email", "contact"}),
        ("count(email) as people, email is null as anonymous", {"email"}),
    ],
)
def test_what_is_made_from_a_personal_column_is_personal(catalog_of, selected, personal):
    child = model("contacts", "users", raw_code=f"select {selected} from {{{{ ref('users') }}}}")
    catalog = catalog_of(model("users", columns=[column("email", True)]), child, model("report", "contacts"))
    assert catalog.pii_columns("report") == personal


def test_pii_false_clears_a_column_there_and_below(catalog_of):
    users, hashed = (
        model("users", columns=[column("email", True)]),
        model("hashed", "users", columns=[column("email", False)]),
    )
    assert catalog_of(users, hashed, model("report", "hashed")).pii_columns("report") == set()


def test_a_table_s_meta_that_dbt_2_copies_to_its_columns_is_not_theirs(catalog_of):
    meta = {"usage": "One row a day.", "pii": ["email"]}
    catalog = catalog_of(model("users", meta=meta, columns=[{"name": name, "meta": meta} for name in ("id", "email")]))
    assert [each.usage for each in catalog.node("users").columns] == ["", ""]
    assert catalog.pii_columns("users") == {"email"}
