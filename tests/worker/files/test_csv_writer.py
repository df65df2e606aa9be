import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from sokuri.files.csv_writer import write_csv
from tests.support.files import rows, texts

cells = st.text("가a=+-@'\" \t\n,;＝1", min_size=1).filter(str.strip)


def written(header, body):
    file = io.BytesIO()
    write_csv(file, header, body)
    return file.getvalue()


def test_excel_gets_a_byte_order_mark_and_plain_numbers():
    expected = '\ufeff"text","score"\r\n"\'=1+1 가",-0.5\r\n'
    assert written(["text", "score"], [["=1+1 가", -0.5]]) == expected.encode()


def test_an_apostrophe_in_someone_elses_file_is_text():
    assert texts("id,text\n1,\"'-' 안녕, 친구\"\n") == ["'-' 안녕, 친구"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(cells, cells), max_size=5))
def test_no_cell_is_a_formula_and_all_are_read_back(pairs):
    content = written(["query", "response"], pairs)
    for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))):
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) or cell[0] == "\t" for cell in row)
    back = rows(content, "a.csv", ["query", "response"])
    assert [(row["query"], row["response"]) for row in back] == pairs
