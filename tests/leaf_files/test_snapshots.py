import duckdb
import pytest

from kpi.errors import InputError
from kpi.leaf_files import columns
from kpi.leaf_files.columns import Layout
from kpi.leaf_files.snapshots import read_snapshots

LAYOUT = Layout("now", "before")
CLEAN = "area,now,before\nNA,1200.5,-30\n東京,7,0\n,1,2\n"
LEAVES = {("NA",): [1200.5, -30], ("東京",): [7, 0], (None,): [1, 2]}


def leaves_of(path, layout=LAYOUT, note=print):
    read = read_snapshots(path, layout, note)
    return {
        tuple(values[code] for values, code in zip(read.dimensions.values(), codes, strict=True)): measures
        for codes, measures in zip(read.codes, read.measures.T.tolist(), strict=True)
    }


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "weeks.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n\n,,,\n"),
        "Sales by area, now and before\n\n" + CLEAN,
        CLEAN + "Total,1208.5,-28\n",
        "sep=;\narea;Now;BEFORE\nNA;1.200,5;-30\n東京;7;\nNULL;1;2\n",
        'area,now,before\nNA,"¥1,200.50",(30)\n東京,７,-\n,1,2\n',
        ",before,area,now\n0,2,,1\n1,0,東京,3\n2,-30,NA,1200.5\n3,0,東京,4\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, text):
    assert leaves_of(saved(text)) == LEAVES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("area,now,before\n", "no rows"),
        ("area,noww,before\nx,1,2\n", "no column 'now'. Did you mean noww"),
        ("now,before\n1,2\n", "No column is left"),
        ("area,area,now,before\nx,y,1,2\n", "Two columns are named 'area'"),
        ("area,now,before\nx,1,2\ny,3", "Line 3 has 2 fields"),
        ("area,now,before\nx,1,200,2\n", "Line 2 has 4 fields"),
        ("area,now,before\nx,1,2\ny,3,many\n", "line 3, in column 'before': 'many' is not a number"),
        ("area,now,before\nx,inf,2\n", "not a number"),
        ("area,now,before\nx,1e300,2\n", "above the limit"),
        ("area,now,before\nx,3.1%,2%\n", "rates don't add up"),
        ("area;now;before\nx;1.234;2\n", "two readings"),
        (CLEAN.encode("cp932"), "not UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"PAR1 cut short", "Can't read it as Parquet"),
    ],
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        leaves_of(saved(content))


def test_the_decimal_mark_settles_a_doubtful_number(saved):
    path = saved("area;now;before\nx;1.234;2\n")
    assert leaves_of(path, Layout("now", "before", decimal=",")) == {("x",): [1234, 2]}
    assert leaves_of(path, Layout("now", "before", decimal=".")) == {("x",): [1.234, 2]}


def test_a_column_name_may_hold_a_slash(saved):
    path = saved("id,area,orders 3/9,visits,orders 3/2,seen\n1,007,1,2,3,4\n")
    assert leaves_of(path, Layout("orders 3/9/visits", "orders 3/2/seen", ("ID",))) == {("007",): [1, 2, 3, 4]}
    with pytest.raises(InputError, match="alike"):
        leaves_of(path, Layout("orders 3/9", "orders 3/2/seen"))


def test_a_measure_taken_for_a_dimension_is_pointed_out(saved):
    notes = []
    leaves_of(saved("cost,now,before\n" + "".join(f"{row}.5,1,2\n" for row in range(30))), note=notes.append)
    assert ["--ignore" in note for note in notes] == [True]


def test_missing_numbers_are_zero_and_are_pointed_out(saved):
    notes = []
    assert leaves_of(saved("area,now,before\nx,n/a,2\ny,3,\n"), note=notes.append) == {("x",): [0, 2], ("y",): [3, 0]}
    assert notes == ["Counted 2 empty or missing numbers as zero."]


def test_too_many_rows_are_refused(saved, monkeypatch):
    monkeypatch.setattr(columns, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit is 2 rows"):
        leaves_of(saved(CLEAN))


def test_parquet_keeps_its_types_and_its_name_is_not_a_pattern(tmp_path):
    folder = tmp_path / "year=2026"
    folder.mkdir()
    for name, now in (("w1", 0), ("w[1]*", 1.5)):
        duckdb.sql(
            f"""from (values (7, true, date '2026-03-01', {now}, 2), (null, null, null, null, 3))
            as t(a, "b""'", c, now, before)"""
        ).write_parquet(str(tmp_path / "new"))
        (tmp_path / "new").rename(folder / name)
    assert leaves_of(folder / "w[1]*") == {(7, True, "2026-03-01"): [1.5, 2], (None, None, None): [0, 3]}
    with pytest.raises(InputError, match="no such file"):
        leaves_of(folder / "w*")
