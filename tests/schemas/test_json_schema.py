from pathlib import Path

from sokuri_schemas.json_schema import schema_files

FOLDER = Path(__file__).parents[2] / "schemas" / "json"


def test_the_committed_schemas_are_current():
    assert {file.name: file.read_text() for file in FOLDER.iterdir()} == schema_files()
