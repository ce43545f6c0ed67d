import json

import pytest

from kpi.errors import InputError
from tests.catalog.manifests import model


@pytest.fixture
def large(catalog_of):
    columns = [{"name": f"c{n}", "description": "word " * 500} for n in range(300)]
    children = [model(f"m{n:03}", "hub", description="word " * 500) for n in range(300)]
    return catalog_of(model("hub", columns=columns, description="word " * 50_000), *children)


@pytest.mark.parametrize(
    ("method", "subject", "key"),
    [("listing", "model", "items"), ("describe", "hub", "columns"), ("lineage", "hub", "downstream")],
)
def test_a_page_is_capped_and_says_how_to_get_the_rest(large, method, subject, key):
    pages = [getattr(large, method)(subject, offset=offset) for offset in range(0, 350, 50)]
    assert "pass offset 50" in pages[0]["more"]
    assert "more" not in pages[-1]
    assert max(len(json.dumps(page)) for page in pages) < 25_000
    seen = [each["name"] for page in pages for each in page.get(key, ())]
    assert len(seen) == len(set(seen)) == 300 + (method == "listing")


def test_depth_and_direction(shop):
    page = shop.lineage("orders", direction="upstream", depth=2)
    assert [(each["name"], each["distance"]) for each in page["upstream"]] == [("priced", 1), ("stg_orders", 2)]
    assert "downstream" not in page


@pytest.mark.parametrize("options", [{"direction": "sideways"}, {"limit": 0}, {"offset": -1}, {"depth": -1}])
def test_a_page_that_cannot_be_is_refused(shop, options):
    with pytest.raises(InputError):
        shop.lineage("orders", **options)
