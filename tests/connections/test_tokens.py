import logging
import zipfile

import pytest
from django.apps import apps
from django.core.management import call_command

from surveyapp.models import Connection, Document, SiteToken
from surveyapp.services.hotcrp import site_address
from tests.connections.steps import ask_to_connect, confirm, connect, connection_of
from tests.hotcrp_stand_in import TOKEN, HotCrp, listening, refusal
from tests.stand_ins import pdf_titled


def test_the_token_is_in_no_page_row_or_log(chair, site, caplog):
    caplog.set_level(logging.DEBUG)
    site.spoil("whoami", refusal(403, f"<0>No use for {TOKEN}"))
    pages = [ask_to_connect(chair, site, year="soon").text, connect(chair, site), chair.get("hotcrp").text]
    assert "No use for" in pages[1]
    rows = [list(table._base_manager.values()) for table in apps.get_models()]
    assert TOKEN not in str([pages, rows, caplog.text])
    assert site.heard == [("GET /api/whoami", f"Bearer {TOKEN}")]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_has_the_connection_and_not_its_token(chair, site, tmp_path):
    connect(chair, site)
    call_command("backup", str(tmp_path / "all.zip"))
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert site.url.encode() in content
    assert SiteToken.objects.get().sealed.encode() not in content


@pytest.mark.parametrize("lost", ["restored", "other key", "other site"])
def test_a_token_that_is_gone_or_cannot_be_opened_is_asked_for_again(chair, site, settings, lost):
    connect(chair, site)
    if lost == "restored":
        SiteToken.objects.all().delete()
    elif lost == "other key":
        settings.SECRET_KEY = "another made-up key"
        chair.client.force_login(chair.user)
    else:
        Connection.objects.update(site=site.url + "other/")
    assert "This connection has no token" in chair.get("hotcrp").text
    assert chair.post("hotcrp-sync", connection_of(chair)).status_code == 400
    assert "Nothing is stored yet" in connect(chair, site)


def test_the_token_does_not_follow_a_redirect(chair, site):
    pdf = pdf_titled("Moats")
    site.add(3, pdf)
    with listening(HotCrp()) as elsewhere:
        site.spoil("whoami", (302, {"Location": elsewhere.url + "api/whoami"}, b""))
        assert "never sent along a redirect" in connect(chair, site)
        site.spoil("document", (302, {"Location": elsewhere.url + "store/3.pdf"}, b""))
        elsewhere.spoil("store", (200, {}, pdf))
        connect(chair, site)
        confirm(chair)
    assert elsewhere.heard == [("GET /api/whoami", None), ("GET /store/3.pdf", None)]
    assert Document.objects.get().file.read() == pdf


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"address": "http://hotcrp.example.org"}, "must start with https://"),
        ({"address": "ftp://hotcrp.example.org"}, "must start with https://"),
        ({"address": "https://me:secret@hotcrp.example.org"}, "must not hold a user name"),
        ({"token": "two words"}, "Copy it again"),
        ({"year": 0}, "year"),
    ],
)
def test_bad_input_is_refused_and_nothing_kept(chair, site, fields, reason):
    answer = ask_to_connect(chair, site, **fields)
    assert reason in answer.context["form"].non_field_errors()[0]
    assert (answer.status_code, Connection.objects.count(), site.heard) == (400, 0, [])


def test_a_private_host_and_a_site_that_is_no_hotcrp_are_named(chair, site):
    assert "not a public address" in connect(chair, site, address=site.url.replace("http://127.0.0.1", "localhost"))
    assert site.heard == []
    assert "did not answer as HotCRP does" in connect(chair, site, address=site.url + "wiki")


def test_the_demo_connects_to_nothing(chair, site, settings):
    settings.DEMO = True
    assert (ask_to_connect(chair, site).status_code, Connection.objects.count()) == (400, 0)


@pytest.mark.parametrize("end", ["", "/", "/api", "/u/0/search?q=#top", "/index.php", "?x=1"])
def test_an_address_is_read_as_the_home_page(end):
    assert site_address(f" Example.org/conf26{end}") == "https://example.org/conf26/"
