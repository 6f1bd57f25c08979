from mutagate.ratchet import summary
from mutagate.ratchet.tally import FileCoverage, Tally


def file(missed, size=40, exits=None, excluded=()):
    return FileCoverage(set(range(1, size + 1)), set(missed), exits or {}, set(excluded))


def test_the_totals_tell_lines_from_branch_exits():
    assert summary.totals(Tally(3, 4, 1, 6)) == [
        "Line coverage             75.00%  3 of 4 lines",
        "Branch-inclusive total    40.00%  4 of 10 lines and branch exits",
        "Branch-only coverage      16.66%  1 of 6 branch exits",
        "Branch exits never taken       5",
    ]


def test_the_files_with_most_to_gain_come_first_with_their_gaps_as_ranges():
    files = {"a.py": file([7]), "whole.py": file([]), "b.py": file([1, 2, 3, 5, 8, 9], size=10)}
    assert summary.most_to_gain(files) == [
        "",
        "Most to gain:",
        "   40.00%     6 uncovered  b.py:1-3, 5, 8-9",
        "   97.50%     1 uncovered  a.py:7",
    ]
    assert summary.most_to_gain({"whole.py": file([])}) == []


def test_a_large_file_with_more_gaps_comes_before_a_small_one():
    lines = summary.most_to_gain({"a.py": file([1], size=2), "b.py": file([1, 2])})
    assert [line.split()[-1] for line in lines[2:]] == ["b.py:1-2", "a.py:1"]


def test_ten_files_and_eight_ranges_are_named():
    lines = summary.most_to_gain({f"{n:02}.py": file(range(1, 19, 2)) for n in range(11)})
    assert lines[-2].endswith("  09.py:1, 3, 5, 7, 9, 11, 13, 15, ...")
    assert lines[-1] == "  and 1 more"
    assert summary.most_to_gain({"a.py": file(range(1, 17, 2))})[-1].endswith("13, 15")


def test_the_changed_lines_are_summed_up_with_those_that_are_excluded():
    assert summary.changed({}) == ["", "Changed lines: none that coverage counts."]
    assert summary.changed({"a.py": file([2], size=3, exits={1: (2, 1)}, excluded=[9])}) == [
        "",
        "Changed lines: 60.00% with branches (2 of 3 lines, 1 of 2 branch exits)",
        "   60.00%     2 uncovered  a.py:1-2",
        "  Changed lines that a pragma or a setting excludes: 1",
    ]
