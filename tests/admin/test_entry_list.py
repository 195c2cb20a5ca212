from tests.support.factories import make_fact


def test_the_list_shows_a_fact(owner_client):
    make_fact("Likes tea", "drink")
    assert "Likes tea" in owner_client.get("/admin/memories/entry/").text
    assert owner_client.get("/admin/").status_code == 200
