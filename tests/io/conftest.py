import textwrap

import openpyxl
import pytest


@pytest.fixture
def csv(tmp_path):
    """Write text to a file, and return its path."""

    def write(text, encoding="utf-8", name="table.csv"):
        path = tmp_path / name
        path.write_bytes(textwrap.dedent(text).removeprefix("\n").encode(encoding))
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Write rows to the sheets of a workbook, and return its path."""

    def write(formats=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell, number_format in (formats or {}).items():
                sheet[cell].number_format = number_format
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return write
