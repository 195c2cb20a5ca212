"""Changing memories without leaving DSH."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.support.tags import tag


def test_one_click_sets_who_gets_a_memory(panel, pool):
    pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    panel.expect_reach("Manual")
    panel.reach("This project").hover(force=True)
    expect(panel.root).to_contain_text("It belongs to no project")
    panel.choose("Move to", "project")
    outcomes = {
        "This project": ("project", False, "Opens its project"),
        "Private": ("manual", True, "No model gets it"),
        "Universal": ("universal", False, "Opens every new conversation"),
    }
    for label, (policy, private, line) in outcomes.items():
        panel.reach(label).click()
        panel.expect_reach(label)
        expect(panel.root).to_contain_text(line)
        (row,) = pool.rows()
        assert (row["injectionPolicy"], row["private"], row["pool"]) == (policy, private, "project")


def test_the_control_promises_no_opening_to_a_memory_that_is_too_long(panel, pool):
    pool.change(pool.artifact("Handbook", "长" * 5000), injectionPolicy="universal")
    panel.preview("Handbook")
    expect(panel.root).to_contain_text("Too long to open")
    expect(panel.root).not_to_contain_text("Opens every")


def test_the_control_promises_no_opening_to_an_archived_memory(panel, pool, running):
    row = pool.fact("Drinks tea", "drink", universal=True)
    # Only the admin archives.
    with closing(sqlite3.connect(running.ecolink.database, timeout=30)) as database, database:
        database.execute("UPDATE memories_entry SET archived = 1 WHERE ref = ?", [row["ref"]])
    panel.preview("drink")
    expect(panel.root).to_contain_text("While it is archived it enters no conversation")


def test_several_memories_are_made_private_at_once(panel, pool):
    for name in ("one", "two", "three"):
        pool.fact(f"Fact {name}", name)
    panel.button("Select").click()
    expect(panel.rows).to_have_count(3)
    panel.root.get_by_role("checkbox", name="All on this page").check()
    panel.root.get_by_role("checkbox", name="two").uncheck()
    expect(panel.root).to_contain_text("2 selected")
    panel.reach("Private").click()
    expect(panel.row("one")).to_contain_text("Private")
    assert {row["key"] for row in pool.rows() if row["private"]} == {"one", "three"}
    panel.choose("Classification", "Private")
    expect(panel.rows).to_have_count(2)
    panel.choose("Classification", "Manual")
    expect(panel.rows).to_contain_text(["two"])
    expect(panel.rows).to_have_count(1)


def test_back_keeps_a_typed_correction_and_cancel_discards_it(panel, pool):
    pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    panel.button("Correct").click()
    panel.root.get_by_label("Text").fill("Drinks coffee")
    panel.back()
    expect(panel.row("drink")).to_contain_text("Unsaved correction")
    panel.row("drink").click()
    expect(panel.root.get_by_label("Text")).to_have_value("Drinks coffee")
    panel.button("Cancel").click()
    panel.back()
    expect(panel.row("drink")).not_to_contain_text("Unsaved")


def test_a_fact_is_corrected_and_a_refusal_keeps_what_was_typed(panel, pool):
    pool.fact("Owns a cat", "pet")
    row = pool.fact("Drinks tea\r\nNo sugar\nNo milk\r\nHot", "drink")
    panel.preview("drink")
    panel.button("Correct").click()
    panel.root.get_by_label("Text").fill("Drinks coffee\nNo sugar\nNo milk\nHot")
    panel.root.get_by_label("Name").fill("pet")
    panel.button("Save").click()
    expect(panel.alert).to_contain_text("“pet” is already in use")

    panel.root.get_by_label("Name").fill("coffee")
    panel.root.get_by_label("Text").press("Control+Enter")
    expect(panel.text).to_contain_text("Drinks coffee")
    expect(panel.root.get_by_role("heading", name="coffee")).to_be_visible()
    assert pool.text(row) == "Drinks coffee\r\nNo sugar\nNo milk\r\nHot"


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
    assert pool.text(row) == "Lives in Hangzhou"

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
    pool.trash(row)
    expect(panel.alert).to_contain_text("moved to the trash")
    expect(panel.offer()).to_have_count(0)


def test_a_models_suggestions_are_accepted_rejected_or_kept_beside_the_old_text(panel, pool, host):
    editor = pool.fact("Uses Vim", "editor", universal=True)
    shell = pool.fact("Uses Bash", "shell", universal=True)
    pool.fact("Types Qwerty", "keys", universal=True)
    proposals = {"editor": "Uses Emacs", "shell": "Uses Fish", "keys": "Types Dvorak"}
    host.model.script.append("".join(tag(f"shared/{key}", proposals[key]) for key in proposals))
    panel.send()
    panel.root.get_by_role("tab", name="Suggestions 3").click()
    cards = panel.root.get_by_role("listitem")
    card = cards.filter(has_text="editor")
    expect(card.get_by_role("definition")).to_have_text(["Uses Vim", "Uses Emacs"])

    card.get_by_role("button", name="Accept").click()
    cards.filter(has_text="Dvorak").get_by_role("button", name="Keep both").click()
    expect(cards).to_have_count(1)
    assert len(pool.rows(query="Types")) == 2
    panel.button("Reject").click()
    expect(panel.root).to_contain_text("Nothing to review")
    assert (pool.text(editor), pool.text(shell)) == ("Uses Emacs", "Uses Bash")


def test_a_workspaces_pool_is_named_without_its_path(panel, host):
    host.model.script.append('<DSM:memory_write key="port">Listens on 8080</DSM:memory_write>')
    panel.send()
    expect(panel.row("port")).to_contain_text("Fact · project ·")
