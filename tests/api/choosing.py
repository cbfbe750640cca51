"""The part of the whole survey's story in which papers are screened and sampled. It leaves no paper behind."""


def choose_papers(chair, ann, ben):
    set_up = chair.patch("screening/", screening=True, screeners=2, version=chair.get("screening/")["version"])
    titles = ("Wading birds of the northern coast", "Wading birds of the northern coasts", "Pike", "Storks", "Terns")
    papers = [chair.post("papers/", title=title, year=2001 + (at == 1))["id"] for at, title in enumerate(titles)]
    waders, twin, pike, storks, terns = papers
    assert [(pair["first"], pair["second"]) for pair in chair.rows("duplicates/")] == [(waders, twin)]
    chair.post("duplicates/distinct/", first=storks, second=terns)
    assert chair.post("duplicates/merge/", keep=waders, other=twin)["id"] == waders

    assert [(row["id"], row["authors"]) for row in ann.rows("candidates/", q="pike")] == [(pike, None)]
    ann.put(f"candidates/{pike}/vote/", vote="unsure")
    ann.delete(f"candidates/{pike}/vote/")
    for candidate in ann.rows("candidates/"):
        assert ann.put(f"candidates/{candidate['id']}/vote/", vote="include")["status"] == "candidate"
    assert [len(person.rows("votes/")) for person in (ann, ben, chair)] == [4, 0, 0]
    for paper in (waders, storks, terns):
        assert ben.put(f"candidates/{paper}/vote/", vote="include")["status"] == "included"
    ben.put(f"candidates/{pike}/vote/", vote="exclude", reason="A fish")
    (difference,) = ann.rows("differences/")
    assert [vote["vote"] for vote in difference["votes"]] == ["include", "exclude"]
    assert ann.post(f"differences/{pike}/settle/", include=False, reason="A fish")["status"] == "excluded"

    chair.get("sample/", 404)
    preview = chair.post("sample/preview/", size=2, seed="heron")
    chair.post("sample/", 409, size=1, seed="heron", digest=preview["digest"])
    chair.post("sample/", size=2, seed="heron", digest=preview["digest"])
    drawn = chair.get("sample/")["strata"][0]["drawn"]
    assert sorted(drawn) == sorted(preview["strata"][0]["drawn"])
    url = f"papers/{drawn[0]}/ineligible/"
    chair.put(url, reason="A mistake")
    chair.delete(url)
    chair.put(url, reason="A poster")
    assert [row["reason"] for row in chair.rows("ineligible/")] == ["A poster"]
    assert chair.post(f"{url}confirm/")["effect"] == "replaced"
    flow = chair.get("flow/")
    assert (flow["imported"], flow["included"], flow["screened_twice"]["agreed"]) == (5, 2, 3)
    assert b"A poster" in chair.get("flow/diagram/")

    chair.delete("sample/")
    for paper in reversed(papers):
        chair.delete(f"papers/{paper}/")
    chair.patch("screening/", screening=False, version=set_up["version"])
