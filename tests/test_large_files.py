"""Files long enough to be read in parts, by several threads, and then prepared in place."""

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc

GENES, SAMPLES = 9_000, 30


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    genes = [f"gene{number}" for number in rng.permutation(GENES)]
    values = rng.integers(1, 5_000, (GENES, SAMPLES)).astype(float)
    return pd.DataFrame(values, pd.Index(genes, name="id"), [f"s{n}" for n in range(SAMPLES)])


def lines_of(table):
    return table.to_csv(lineterminator="\n").splitlines(keepends=True)


@pytest.mark.parametrize("threads", [1, 3])
def test_blank_lines_and_comments_leave_no_gaps(counts, threads, tmp_path):
    lines = lines_of(counts)
    for at in range(500, GENES, 701):
        lines[at] += "\n# A remark\n,,\n"
    (path := tmp_path / "counts.csv").write_text("".join(lines).rstrip())
    pd.testing.assert_frame_equal(tfc.read_expression(path, threads=threads), counts)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("column", [0, SAMPLES])
def test_a_quoted_cell_may_have_many_lines(counts, threads, column, tmp_path):
    table, notes = counts.copy(), ["A kinase"] * GENES
    notes[4_000] = "A kinase,1,2\n\n# with remarks\n" * 20_000
    table.insert(column, "description", notes)
    (path := tmp_path / "counts.csv").write_text("".join(lines_of(table)))
    pd.testing.assert_frame_equal(tfc.read_expression(path, threads=threads), counts)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("second", [None, 7_001, 8_500])
@pytest.mark.parametrize("stray", ['{},"5 prime', '# See,"{}', '"{},A kinase'])
def test_a_stray_quotation_mark_loses_no_rows(counts, threads, second, stray, tmp_path):
    lines = [line.rstrip() for line in lines_of(counts)]
    noted = [f"{lines[0]},description", *(f"{line},A kinase" for line in lines[1:])]
    for at in filter(None, [7_000, second]):
        noted[at] = stray.format(lines[at])
    (path := tmp_path / "counts.csv").write_text("\n".join(noted) + "\n")
    with pytest.raises(tfc.InputError, match=r"row 7001 .*quotation mark"):
        tfc.read_expression(path, threads=threads)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_first_bad_row_is_named(counts, threads, tmp_path):
    lines = lines_of(counts)
    lines[5_000] = lines[8_000] = "short,1,2\n"
    (path := tmp_path / "counts.csv").write_text("".join(lines))
    with pytest.raises(tfc.InputError, match=r"row 5001 \(short\)"):
        tfc.read_expression(path, threads=threads)


def test_a_file_is_prepared_as_its_table_is(counts, tmp_path):
    table = counts.copy()
    table.iloc[::7], table.iloc[:, [2, 17]] = 5.0, 0.0
    table.to_csv(path := tmp_path / "counts.csv")
    given, tfs = table.copy(), counts.index[1:6]
    from_file, from_table = tfc.prepare(path, tfs, threads=3), tfc.prepare(given, tfs, threads=1)
    assert given.equals(table)
    pd.testing.assert_frame_equal(from_file.expression, from_table.expression, check_exact=True)
    kept = table.drop(index=table.index[::7], columns=["s2", "s17"]).sort_index()
    np.testing.assert_allclose(from_file.expression, np.log2(kept / from_file.size_factors + 1))
