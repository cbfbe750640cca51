import gzip
import re

from surveyapp.paths import STATIC
from surveyapp.web import static_files


def test_scripts_are_compressed_for_those_who_ask_and_not_sent_twice(client, db):
    url, source = "/static/js/keys.js", (STATIC / "js" / "keys.js").read_bytes()
    assert b"".join(client.get(url)) == source
    response = client.get(url, headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(b"".join(response)) == source
    assert client.get(url, headers={"Accept-Encoding": "gzip", "If-None-Match": response["ETag"]}).status_code == 304
    assert (response["Content-Encoding"], response["Vary"]) == ("gzip", "Accept-Encoding")
    assert response["Content-Type"].startswith("text/javascript")
    assert int(response["Content-Length"]) == len(response.content) < len(source)
    assert client.get(url, headers={"Accept-Encoding": "gzip", "If-None-Match": '"old"'}).content == response.content


def test_a_browser_keeps_a_pages_scripts_and_those_that_they_import(client, db):
    folder = re.search(r'src="([^"]+)base\.js"', client.get("/accounts/login/").text)[1]
    for name in ("base.js", "keys.js"):
        response = client.get(folder + name)
        assert b"".join(response) == (STATIC / "js" / name).read_bytes()
        assert "immutable" in response["Cache-Control"]
    assert client.get(folder + "missing.js").status_code == 404


def test_an_address_of_another_release_gives_todays_file_for_a_minute(client):
    for url in ("/static/js/keys.js", "/static/0123456789ab/js/keys.js"):
        response = client.get(url)
        assert b"".join(response) == (STATIC / "js" / "keys.js").read_bytes()
        assert response["Cache-Control"] == "max-age=60, public"


def test_one_changed_file_changes_the_address_of_all(settings, tmp_path):
    settings.STATICFILES_DIRS = [tmp_path]
    folders = []
    for text in ("one", "one", "two"):
        (tmp_path / "made-up.js").write_text(text)
        folders.append(static_files.current_folder.__wrapped__())
    assert folders[0] == folders[1] != folders[2]
