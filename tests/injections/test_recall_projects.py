import pytest

from memories.services.filing import chat_file
from memories.services.organising import pools_merge
from tests.injections.sending import Sender, keys, offered, sent
from tests.support.factories import make_chat, make_fact, make_project

QUESTION = "nightly backup schedule"


@pytest.fixture
def projects(db):
    ids = {name: make_project(name) for name in ("shopflow", "shopflow-admin", "茶仓", "api")}
    for name, pool_id in ids.items():
        make_fact(f"The {QUESTION} is number {len(name)}", "backup", pool=pool_id)
    return ids


def drawn_on(reply):
    return {row["pool"] for row in reply["items"] + reply["offers"]}


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("in ShopFlow,", ["shopflow"]),
        ("给shopflow的", ["shopflow"]),
        ("shopflow-admin", ["shopflow-admin"]),
        ("shopflow admin", ["shopflow-admin"]),
        ("茶仓的", ["茶仓"]),
        ("shopflow and 茶仓", ["shopflow", "茶仓"]),
        ("#api", ["api"]),
        ("＃API", ["api"]),
        ("#pool api", ["api"]),
    ],
)
def test_a_message_that_names_projects_draws_on_no_others(chat, projects, words, named):
    make_fact(f"My own {QUESTION}", "mine")
    reply = chat.asks(f"{words} {QUESTION}")
    assert drawn_on(reply) == {*named, "shared"}
    assert reply["pools"] == named
    assert reply["project"] == reply["namedProject"] == {"id": projects[named[0]], "name": named[0]}


@pytest.mark.parametrize(
    "words", ["the api", "shopflows", "myshopflow", "#apis", "C#api", "a.example/#api", "# api"]
)
def test_ordinary_words_and_other_uses_of_the_sign_name_nothing(chat, projects, words):
    assert chat.asks(f"{words} {QUESTION}")["project"] is None


@pytest.mark.parametrize("name", ["docs", "My Notes", "论文", "v2", "2024", "++"])
def test_a_project_with_an_ordinary_name_is_named_only_with_the_sign(chat, name):
    make_project(name)
    assert [chat.asks(f"{sign}{name} ")["pools"] for sign in ("", "#")] == [[], [name]]


def test_with_no_project_named_only_the_likeliest_is_sent_and_others_are_offered(chat, projects):
    reply = chat.asks(QUESTION)
    assert (len(reply["items"]), len(reply["offers"])) == (1, 3)


def test_a_name_holds_until_a_later_name_or_the_user_changes_it(chat, projects):
    chat.sends("Let's work on shopflow", recall=False)
    assert drawn_on(chat.asks(QUESTION)) == {"shopflow"}
    chat.sends("现在说说茶仓", recall=False)
    assert drawn_on(chat.asks(QUESTION)) == {"茶仓"}
    assert drawn_on(chat.asks(QUESTION, parentMessageId=2)) == {"shopflow"}
    chat.sends("Anything", project="")
    assert chat.asks(QUESTION)["project"] is None


def test_a_name_outlasts_a_missed_message_a_regeneration_and_a_merge(chat, projects):
    chat.sends("Let's work on shopflow")
    chat.post("/recall/regenerated", messageId=2, responseMessageId=3)
    for parent in (3, 8):
        assert chat.asks("Go on", parentMessageId=parent)["pools"] == ["shopflow"]
    pools_merge([projects["shopflow"]], projects["api"])
    assert chat.asks("Go on")["pools"] == ["api"]


def test_filing_a_chat_overrules_an_earlier_name_and_yields_to_a_later_one(chat, projects):
    chat.sends("Let's work on shopflow")
    chat_file("chat", projects["api"])
    assert drawn_on(chat.sends(QUESTION)) == {"api"}
    assert chat.asks("#api")["namedProject"] is None
    chat.sends("And in 茶仓?")
    assert chat.asks("Go on")["pools"] == ["茶仓"]
    chat_file("chat", None)
    assert chat.asks("Go on")["pools"] == []


def test_choosing_the_chat_s_own_project_again_overrules_an_earlier_name(chat, projects):
    chat_file("chat", projects["api"])
    chat.sends("And in 茶仓?")
    assert drawn_on(chat.sends(QUESTION, project=projects["api"])) == {"api"}
    assert chat.asks("Go on")["pools"] == ["api"]


def test_projects_whose_names_read_alike_are_named_together(chat, projects):
    make_project("shopflow_admin")
    assert set(chat.asks("shopflow_admin")["pools"]) == {"shopflow-admin", "shopflow_admin"}


def test_a_project_s_entries_go_once_with_the_next_message_after_filing(chat, projects):
    for name in ("shopflow", "api"):
        make_fact(f"Rule {len(name)}", "rule", pool=projects[name], policy="project")
    assert keys(chat.sends("Hello")) == []
    chat_file("chat", projects["api"])
    chat.sends("Hello", recall=False)
    assert sent(chat.sends("Hello")) == {"Rule 3"}
    make_fact("A later rule", "later", pool=projects["api"], policy="project")
    assert keys(chat.asks("Hello")) == []


def test_a_new_chat_can_be_counted_under_a_project_before_it_is_filed(chat, projects):
    make_fact("Amounts are integers", "money", pool=projects["api"], policy="project")
    reply = chat.asks(QUESTION, project=projects["api"], preview=True)
    assert (keys(reply), drawn_on(reply)) == (["money", "backup"], {"api"})
    assert chat.asks(QUESTION, project="no such pool")["project"] is None


def test_a_private_project_s_entries_are_only_offered_even_in_its_own_chat(chat):
    secret = make_project("heron", private=True)
    make_fact(QUESTION, "backup", pool=secret, policy="project")
    chat_file("chat", secret)
    reply = chat.asks(QUESTION)
    assert (keys(reply), offered(reply)) == ([], {"backup": "private"})


@pytest.mark.parametrize(("mention", "pool"), [("＃毕业 论文", "毕业 论文"), ("#共享池", "shared")])
def test_the_sign_narrows_one_message_to_a_pool_that_is_no_project(chat, projects, mention, pool):
    make_fact(f"{QUESTION} 1", "a", pool=make_chat("old", "毕业 论文"))
    make_fact(f"{QUESTION} 2", "b")
    reply = chat.sends(f"{mention} {QUESTION}")
    assert (drawn_on(reply), reply["pools"]) == ({pool}, [pool])
    assert (
        chat.asks(QUESTION)["pools"] == Sender(chat.client, "other").asks(QUESTION)["pools"] == []
    )
