import duckdb
import pytest

from kpi.errors import InputError
from kpi.leaf_files.columns import Layout
from kpi.leaf_files.snapshots import read_snapshots

DETAIL = "area,device,now,before\neast,ios,1,2\neast,web,3,5\nwest,ios,7,11\nwest,web,13,17\nnorth,ios,19,23\n"
SUMS = [43, 58]


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "file.csv").write_text(text, encoding="utf-8")
        notes = []
        leaves = read_snapshots(tmp_path / "file.csv", Layout("now", "before"), notes.append)
        return leaves.measures.sum(axis=1).tolist(), " ".join(notes)

    return run


def grouped(tmp_path, text, grouping):
    (tmp_path / "in.csv").write_text(text)
    query = f"select area, device, sum(now) as now, sum(before) as before from '{tmp_path}/in.csv' group by {grouping}"
    duckdb.sql(query).to_csv(str(tmp_path / "out.csv"))
    return (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    "totals",
    [
        "east,Total,4,7\nwest,Total,20,28\nnorth,Total,19,23\nTotal,,43,58",
        "east Total,,4,7\nwest Total,,20,28\nGrand Total,,43,58",
        "east 集計,,4,7\n総計,,43,58",
        "Subtotal,,4,7",
        "east,(All),4,7\nwest,(All),20,28",
        "east,,4,7",
    ],
)
def test_subtotals_are_left_out_with_a_note(read, totals):
    sums, notes = read(DETAIL + totals)
    assert sums == SUMS
    assert f"Left out {len(totals.splitlines())} total or subtotal" in notes


@pytest.mark.parametrize("grouping", ["rollup (area, device)", "cube (area, device)"])
def test_sql_s_totals_are_left_out(read, tmp_path, grouping):
    assert read(grouped(tmp_path, DETAIL, grouping))[0] == SUMS


def test_a_missing_value_beside_sql_s_totals_is_kept_or_refused(read, tmp_path):
    assert read(grouped(tmp_path, DETAIL + "west,,5,1\n", "rollup (area, device)"))[0] == [48, 59]
    with pytest.raises(InputError, match="both for totals and for missing values"):
        read(grouped(tmp_path, DETAIL + ",ios,5,1\n", "rollup (area, device)"))


@pytest.mark.parametrize(
    "row", ["east,,19,23", "north,,19,23", "All,ios,19,23", "時計,ios,19,23", "total care,ios,19,23"]
)
def test_a_real_value_is_kept(read, row):
    assert read(DETAIL + row) == ([62, 81], "")


def test_a_total_that_does_not_add_up_is_refused(read):
    with pytest.raises(InputError, match="'Total' in column 'area'"):
        read(DETAIL + "Total,,40,50")


def test_values_that_differ_only_in_case_get_a_note(read):
    assert "both 'ios' and 'iOS'" in read(DETAIL + "south,iOS,1,1")[1]


def test_a_pivot_table_s_unrepeated_labels_get_a_note(read):
    assert "merged cells" in read(DETAIL.replace("east,web", ",web").replace("west,web", ",web"))[1]
