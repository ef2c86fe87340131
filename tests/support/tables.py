"""Small tables, and the ways in which people save them."""

import csv
import io
import json


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_jsonl(objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)


def save(path, content):
    """Write bytes, text, or rows as CSV."""
    if isinstance(content, list):
        content = as_csv(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save_workbook(path, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
