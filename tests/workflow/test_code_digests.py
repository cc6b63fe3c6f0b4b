import pytest

from veloflow.provenance import code_digest

LIBRARY = {
    "__init__.py": "",
    "early/__init__.py": "from veloflow.early.used import f\n",
    "early/used.py": "",
    "early/other.py": "",
    "lazy.py": "",
    "named.py": "",
    "unrelated.py": "",
    "stage/__init__.py": "from veloflow import (\n    named,\n)\nfrom veloflow.early import f\n",
    "stage/part.py": "def f():\n    import veloflow.lazy\n",
    "stage/templates/page.html": "",
}


@pytest.mark.parametrize("name", LIBRARY)
def test_a_digest_follows_what_a_package_imports_and_no_more(tmp_path, name):
    for file, text in LIBRARY.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    before = code_digest(tmp_path, ["stage"])
    (tmp_path / name).write_text(LIBRARY[name] + "# changed\n")
    unused = name in ("__init__.py", "early/other.py", "unrelated.py")
    assert (code_digest(tmp_path, ["stage"]) == before) == unused
