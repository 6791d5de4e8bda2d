"""One small table, which the tests of each file format write and read back."""

import openpyxl
import pandas as pd

X = [[1.234, 3.0], [-0.1, 0.0], [5.678, 7.0]]
ROWS = [["x1", "x2", "s"], [1.234, 3, 1], [-0.1, 0, 0], [5.678, 7, 1]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def assert_sample(instance):
    assert (instance.features, instance.X.tolist(), instance.s.tolist()) == (
        ("x1", "x2"),
        X,
        [True, False, True],
    )


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


ARFF = """% plots
@RELATION 'some plots'
@attribute x1 numeric
@attribute 'x2' REAL
@attribute s {no,yes}

@data
1.234,3,yes
% a remark
-0.1, 0, 'no'
5.678,7,yes
"""
