import pytest

from veloflow.downloads import download
from veloflow.errors import InputError
from veloflow.pathways.gmt import read_gmt

BODY = b"SET\tdescribed\tA\tB\n"
WHOLE = (200, {}, BODY)
FAULTS = {
    "busy": ((503, {}, b""), "503"),
    "cut short": ((200, {"Content-Length": 999}, BODY), "of 999 bytes"),
    "login page": ((200, {"Content-Type": "text/html"}, b"<html>"), "web page"),
    "empty": ((200, {}, b""), "empty"),
    "accepted only": ((202, {}, b"wait"), "202"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(scripted_server, tmp_path, fault):
    scripted_server.replies["/a"] = [FAULTS[fault][0], WHOLE]
    download(f"{scripted_server.url}/a", tmp_path / "new" / "a", pause=0)
    assert (tmp_path / "new" / "a").read_bytes() == BODY


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_named_and_leaves_the_old_file(scripted_server, tmp_path, fault):
    reply, cause = FAULTS[fault]
    scripted_server.replies["/a"] = [reply]
    (tmp_path / "a").write_text("old")
    with pytest.raises(InputError, match=cause):
        download(f"{scripted_server.url}/a", tmp_path / "a", attempts=3, pause=0)
    assert len(scripted_server.requested) == 3
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_missing_file_is_asked_for_once(scripted_server, tmp_path):
    with pytest.raises(InputError, match="404"):
        download(f"{scripted_server.url}/a", tmp_path / "a", pause=0)
    assert scripted_server.requested == ["/a"]


def test_redirects_are_followed(scripted_server, tmp_path):
    scripted_server.replies = {"/a": [(302, {"Location": "/b"}, b"")], "/b": [WHOLE]}
    download(f"{scripted_server.url}/a", tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == BODY


def test_a_file_that_fails_its_check_is_not_kept(scripted_server, tmp_path):
    scripted_server.replies["/a"] = [(200, {}, b"no sets here")]
    with pytest.raises(InputError, match="no gene set"):
        download(f"{scripted_server.url}/a", tmp_path / "a.gmt", check=read_gmt)
    assert not list(tmp_path.iterdir())


def test_a_local_file_is_no_download(tmp_path):
    (tmp_path / "a").write_bytes(BODY)
    with pytest.raises(InputError, match="must start with"):
        download((tmp_path / "a").as_uri(), tmp_path / "b")
