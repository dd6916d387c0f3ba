import pytest
import xlsxwriter


@pytest.fixture
def lab(cli, write):
    def add(*samples):
        rows = "".join(f"{sample},100,5\n" for sample in samples)
        cli("ingest", "profiles", "d", write(f"{samples[0]}.csv", f"sample,size,height\n{rows}"))

    def sheet(text, *options):
        return cli("ingest", "samples", "d", write("sheet.csv", text), *options)

    def current(attribute):
        query = f"SELECT sample, value FROM sample_attributes WHERE attribute = '{attribute}'"
        return dict(cli.sql(query))

    cli.add, cli.sheet, cli.current = add, sheet, current
    return cli


def test_the_latest_sheet_wins_and_says_what_changed(lab):
    lab.add("S1", "S2")
    a, b = "sample,soil\nS1,clay\nS2,sand\n", "Sample,SOIL\nS1,loam\nS2,\n"
    lab.sheet(a)
    assert "Wrote nothing" in lab.sheet(a).out
    assert "S1 (clay → loam), S2 (sand → blank)" in lab.sheet(b).err
    assert lab.current("soil") == {"S1": "loam"}
    lab.sheet(a)
    assert lab.current("soil") == {"S1": "clay", "S2": "sand"}


def test_a_later_sample_column_outranks_plot_numbers_also_in_a_correction(lab):
    lab.add("1", "2", "3")
    lab.sheet("plot,Sample,soil\n2,1,clay\n1,2,sand\n3,3,loam\n")
    assert lab.current("soil") == {"1": "clay", "2": "sand", "3": "loam"}
    lab.sheet("plot,Sample,soil\n1,1,clay\n2,2,sand\n2,3,sand\n")
    assert lab.current("plot") == {"1": "1", "2": "2", "3": "2"}
    assert lab.current("soil") == {"1": "clay", "2": "sand", "3": "sand"}


def test_a_sample_column_that_numbers_replicates_is_no_key(lab):
    lab.add("1", "2", "3", "4")
    lab.sheet("tube,Sample\n4,1\n3,2\n2,1\n1,2\n")
    assert lab.current("Sample") == {"4": "1", "3": "2", "2": "1", "1": "2"}


def test_rows_of_no_sample_may_repeat(lab):
    lab.add("S1")
    assert "matched no sample" in lab.sheet("sample,well\nS1,A1\nblank,A2\nblank,A3\n").err
    lab.add("blank")
    assert lab.current("well") == {"S1": "A1"}


def test_corrections_and_new_samples_flow_through_a_chain(lab):
    lab.add("R_1.fsa", "R_2.fsa")
    lab("ingest", "samples", "d", "--from-names", r"(R)_(?P<pcr>\d+)")
    joined = lab.sheet("pcr,plot\n1,P\n2,Q\n3,Q\n").err
    assert "to the attribute pcr" in joined and "1 row matched no sample" in joined
    lab.sheet("soil,field\nclay,P\nsand,Q\n", "--key", "field=plot")
    assert lab.current("soil") == {"R_1.fsa": "clay", "R_2.fsa": "sand"}
    lab.add("R_3.fsa")
    assert "R_1.fsa (clay → sand)" in lab.sheet("pcr,plot\n1,Q\n").err
    assert lab.current("soil") == dict.fromkeys(["R_1.fsa", "R_2.fsa", "R_3.fsa"], "sand")
    assert "decides the row" in lab.fails(
        "ingest", "samples", "d", lab.root.parent / "sheet.csv", "--key", "plot"
    )


def test_sheets_outrank_names_and_files_whatever_the_order(lab, write):
    lab(
        "ingest",
        "profiles",
        "d",
        write("m.csv", "sample,site,100,101\nA_x,file,1,2\nB_y,file,1,2\n"),
    )
    lab.sheet("sample,site\nA_x,sheet\n")
    lab("ingest", "samples", "d", "--from-names", "_(?P<site>.)")
    assert lab.current("site") == {"A_x": "sheet", "B_y": "y"}


def test_identifiers_stay_as_typed(lab):
    names = ["001", "1", "1E3", "1.10", "NA"]
    lab.add(*names)
    lab.sheet("sample,code\n" + "".join(f"{name},{name}\n" for name in names))
    assert lab.current("code") == {name: name for name in names}


def test_keys_that_lost_zeros_or_endings_match_in_one_way_only(lab):
    lab.add("007", "a1.fsa", "02", "002")
    notes = lab.sheet("sample,soil\n7,clay\nA1,sand\n2,loam\n").err
    assert lab.current("soil") == {"007": "clay", "a1.fsa": "sand"}
    assert "7 = 007" in notes and "more than one way: 2" in notes and "no row: 002, 02" in notes


def test_a_targets_file_joins_on_its_file_name_column(lab):
    lab.add("a", "b")
    assert "'FileName'" in lab.sheet("Slide,FileName,Cy3\n1,a.gpr,x\n2,b.gpr,y\n").err
    assert lab.current("Slide") == {"a": "1", "b": "2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,soil\nX,clay\n", "nothing in column 'id'"),
        ("id,soil\nS1,clay\nS2,clay\nS1,sand\n", "lines 2 and 4"),
        ("id,soil,Soil\nS1,a,b\n", "repeats the name"),
        ("id,soil\nS1,a\n,b\n", "line 3"),
        ("id,day\nS1,01/02/2024\nS2,03/02/2024\n", "--dates"),
        ('id,soil\nS1,"clay\nS2,sand\n', "quotation"),
    ],
)
def test_bad_sheets_are_refused(lab, write, text, message):
    lab.add("S1", "S2")
    assert message in lab.fails("ingest", "samples", "d", write("bad.csv", text))


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (("14/03/2024", "02/01/2024"), ()),
        (("3/14/2024", "1/2/2024"), ()),
        (("14.03.2024", "02.01.2024"), ()),
        (("14 Mar 2024", "2 Jan 2024"), ()),
        (("2024/03/14", "2024/01/02"), ("--dates", "dmy")),
    ],
)
def test_dates_and_decimal_commas_get_one_spelling(lab, cells, options):
    lab.add("S1", "S2")
    lab.sheet(f"id;day;pH\nS1;{cells[0]};6,5\nS2;{cells[1]};7\n", *options)
    assert lab.current("day") == {"S1": "2024-03-14", "S2": "2024-01-02"}
    assert lab.current("pH") == {"S1": "6.5", "S2": "7"}


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("temp > 5", ["B", "C"]),
        ("TEMP = 5", ["A"]),
        ("plot = '01'", ["A"]),
        ("plot IN ('1') OR sample LIKE 'C%'", ["B", "C"]),
        ("temp IS NULL", ["D"]),
    ],
)
def test_where_compares_numbers_as_numbers_and_text_as_text(lab, where, kept):
    lab.add("A", "B", "C", "D")
    lab.sheet("sample,temp,plot\nA,5,01\nB,18,1\nC,28.5,2\nD,NA,3\n")
    lab("features", "d", "--where", where)
    assert lab.sql("SELECT sample FROM features ORDER BY 1") == [(sample,) for sample in kept]


@pytest.mark.parametrize("where", ["depth > 5", "sample = 'Z'", "true); DROP VIEW runs; SELECT (1"])
def test_a_bad_where_is_explained(lab, where):
    lab.add("A")
    assert "Error" in lab.fails("features", "d", "--where", where)


@pytest.mark.parametrize("first", ["No", ""])
def test_row_numbers_are_not_taken_for_numeric_sample_names(lab, first):
    lab.add("1", "2", "3")
    lab.sheet(f"{first},Sample,site\n1,3,x\n2,1,y\n3,2,z\n")
    assert lab.current("site") == {"1": "y", "2": "z", "3": "x"}


def test_qiime_metadata_and_names_that_look_like_dates(lab):
    lab.add("03.04.2024", "04.04.2024")
    lab.sheet("#SampleID\tpH\n#a comment\n#q2:types\tnumeric\n03.04.2024\t6,5\n04.04.2024\t7\n")
    assert lab.current("pH") == {"03.04.2024": "6.5", "04.04.2024": "7"}


def test_each_sheet_of_a_workbook_is_its_own_file(lab, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        for name, sample in (("101", "A"), ("102", "B")):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["sample", name, "103"])
            sheet.write_row(1, 0, [sample, 1, 2])
    for command in ("profiles", "samples"):
        for name in ("101", "102"):
            lab("ingest", command, "d", tmp_path / f"b.xlsx#{name}")
    assert lab.current("103") == {"A": "2", "B": "2"}


def test_a_new_sample_that_makes_a_match_ambiguous_is_reported(lab, write):
    lab.add("A")
    lab.sheet("sample,site\na,x\n")
    added = lab("ingest", "profiles", "d", write("new.csv", "sample,size,height\nA.fsa,100,5\n"))
    assert "A (x → blank)" in added.err


@pytest.mark.parametrize("where", ["temp > 5", "temp > '5'"])
def test_where_names_a_word_among_numbers(lab, where):
    lab.add("A", "B")
    lab.sheet("sample,temp\nA,10\nB,n.d.\n")
    assert "also holds n.d." in lab.fails("features", "d", "--where", where)


def test_where_orders_only_dates_that_it_understands(lab):
    lab.add("A", "B")
    lab.sheet("sample,day,short\nA,14/03/2024,14/03/24\nB,02/01/2024,02/01/24\n")
    assert "02/01/24" in lab.fails("features", "d", "--where", "short > '2024-02-01'")
    lab("features", "d", "--where", "day > '2024-02-01'")
    assert lab.sql("SELECT sample FROM features") == [("A",)]
