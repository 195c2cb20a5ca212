"""Changing memories without leaving DSH."""

from playwright.sync_api import expect

from tests.support.tags import tag


def text_of(pool, row):
    return pool.api.get(f"/entries/{row['ref']}/content", params={"limit": 4000}).json()["content"]


def test_the_switch_reclassifies_and_says_what_that_affects(panel, pool):
    pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    switch = panel.root.get_by_role("switch", name="Universal")
    expect(panel.root).to_contain_text("Those that have begun are not affected")
    switch.click()
    expect(switch).to_be_checked()
    assert pool.rows()[0]["injectionPolicy"] == "universal"
    expect(panel.root).to_contain_text("withdraws nothing")
    switch.click()
    expect(switch).not_to_be_checked()
    assert pool.rows()[0]["injectionPolicy"] == "manual"


def test_a_fact_is_corrected_and_a_refusal_keeps_what_was_typed(panel, pool):
    pool.fact("Owns a cat", "pet")
    row = pool.fact("Drinks tea\r\nNo sugar", "drink")
    panel.preview("drink")
    panel.button("Correct").click()
    panel.root.get_by_label("Text").fill("Drinks coffee\nNo sugar")
    panel.root.get_by_label("Name").fill("pet")
    panel.button("Save").click()
    expect(panel.alert).to_contain_text("“pet” is already in use")

    panel.root.get_by_label("Name").fill("coffee")
    panel.root.get_by_label("Text").press("Control+Enter")
    expect(panel.text).to_contain_text("Drinks coffee")
    expect(panel.root.get_by_role("heading", name="coffee")).to_be_visible()
    assert text_of(pool, row) == "Drinks coffee\r\nNo sugar"


def test_renaming_a_fact_of_many_pages_leaves_its_text_alone(panel, pool):
    row = pool.fact("Mixed\r\nline ends\n" + "and a long tail. " * 600, "notes")
    panel.preview("notes")
    panel.button("Correct").click()
    panel.root.get_by_label("Name").fill("renamed")
    panel.button("Save").click()
    expect(panel.root.get_by_role("heading", name="renamed")).to_be_visible()
    versions = pool.api.get(f"/entries/{row['ref']}/versions").json()["items"]
    assert [version["chars"] for version in versions] == [row["chars"]]


def test_a_correction_never_overwrites_a_change_that_the_user_has_not_seen(panel, pool):
    row = pool.fact("Lives in Suzhou", "home")
    panel.preview("home")
    panel.button("Correct").click()
    panel.root.get_by_label("Text").fill("Lives in Ningbo")
    pool.change(row, content="Lives in Hangzhou")
    expect(panel.alert).to_contain_text("Lives in Hangzhou")
    panel.root.get_by_label("Text").press("Control+Enter")
    expect(panel.button("Save")).to_be_disabled()
    assert text_of(pool, row) == "Lives in Hangzhou"

    panel.button("Continue with my text").click()
    panel.button("Save").click()
    expect(panel.text).to_have_text("Lives in Ningbo")


def test_trashing_asks_first(panel, pool):
    pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    dialog = panel.page.get_by_role("dialog")
    panel.button("Move to trash").click()
    dialog.press("Escape")
    expect(dialog).to_have_count(0)
    expect(panel.button("Move to trash")).to_be_focused()
    assert len(pool.rows()) == 1

    panel.button("Move to trash").click()
    dialog.get_by_role("button", name="Move to trash").click()
    expect(panel.root.get_by_text("No memories yet")).to_be_visible()
    assert pool.rows() == []


def test_a_memory_trashed_elsewhere_can_no_longer_be_injected(panel, pool):
    row = pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    pool.api.delete(f"/entries/{row['ref']}", params={"version": row["version"]})
    expect(panel.alert).to_contain_text("moved to the trash")
    expect(panel.offer()).to_have_count(0)


def test_a_models_suggestions_are_accepted_or_rejected(panel, pool, host):
    editor = pool.fact("Uses Vim", "editor", universal=True)
    shell = pool.fact("Uses Bash", "shell", universal=True)
    host.model.script.append(
        tag("editor", "Uses Emacs", "always") + tag("shell", "Uses Fish", "always")
    )
    panel.send()
    panel.root.get_by_role("tab", name="Suggestions 2").click()
    cards = panel.root.get_by_role("listitem")
    card = cards.filter(has_text="editor")
    expect(card.get_by_role("definition")).to_have_text(["Uses Vim", "Uses Emacs"])

    card.get_by_role("button", name="Accept").click()
    expect(cards).to_have_count(1)
    panel.button("Reject").click()
    expect(panel.root).to_contain_text("Nothing to review")
    assert (text_of(pool, editor), text_of(pool, shell)) == ("Uses Emacs", "Uses Bash")


def test_a_workspaces_pool_is_named_without_its_path(panel, host):
    host.model.script.append('<DSM:memory_write key="port">Listens on 8080</DSM:memory_write>')
    panel.send()
    expect(panel.row("port")).to_contain_text("Fact · project ·")
