"""Times the describe queue and the list of captions, after one person has written many synthetic captions."""

import argparse

from benchmarks.made_up import made_up_project, report

API = "/api/v1/projects/big/captions"


def add_captions(project, person, count):
    from workbench.captions.models import Caption, Revision

    what = {"text": "a few white tanks beside a road", "language": "en", "author": person}
    items = project.items.order_by("id").values_list("id", flat=True)[:count]
    captions = Caption.objects.bulk_create(
        Caption(project=project, item_id=item, first_author=person, revision=1, **what) for item in items
    )
    Revision.objects.bulk_create(Revision(caption=one, number=1, base=0, kind="wrote", **what) for one in captions)


def working(client):
    """A step that saves the first task and claims the next."""
    tasks = []

    def step():
        if tasks and (caption := tasks[0]["caption"]):
            body = {"action": "accept", "base": caption["revision"]}
            client.post(f"/api/v1/captions/{caption['id']}/revisions/", body, "application/json")
        elif tasks:
            client.post(f"/api/v1/items/{tasks[0]['item']}/captions/", {"text": "a field"}, "application/json")

        reply = client.post(f"{API}/claim/", {}, "application/json")
        assert reply.json()["tasks"][:1] not in ([], tasks[:1])
        tasks[:] = reply.json()["tasks"]
        return reply

    return step


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captions", type=int, default=100_000)
    count = parser.parse_args().captions

    with made_up_project(count + 1000) as (project, (admin, writer, reviewer, *_)):
        add_captions(project, writer.person, count)
        admin.put(f"{API}/plan/", {"scope": "imagery"}, "application/json")

        step = working(writer)
        report("First claim, which walks past all that is described", step, 1)
        report("Write and claim", step, 21)
        report("Accept and claim", working(reviewer), 21)
        report("Page of captions", lambda: admin.get("/projects/big/captions/"))
        report("The same, for a word that none has", lambda: admin.get("/projects/big/captions/?words=lake"))
        report("The same, waiting only", lambda: admin.get("/projects/big/captions/?show=waiting"))
        report("API: 500 captions", lambda: admin.get(f"{API}/"))


if __name__ == "__main__":
    main()
