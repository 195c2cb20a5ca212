"""Recall with the real search model. tests/benchmarks/recall scores it on whole people."""

import pytest

from tests.injections.sending import keys, offered
from tests.support.factories import days_ago, make_artifact, make_fact
from tests.support.search_model import catch_up, running_model

pytestmark = pytest.mark.slow
FACTS = {
    "cat_health": "年糕查出早期肾病，需要吃处方猫粮",
    "allergy": "对青霉素过敏",
    "editor": "Uses Neovim",
    "home": "住在杭州滨江区",
}


@pytest.fixture(autouse=True)
def _pool(db):
    with running_model():
        for key, content in FACTS.items():
            make_fact(content, key, private=False, at=days_ago(30))
        catch_up()
        yield


@pytest.mark.parametrize(
    ("prompt", "key"),
    [
        ("What should I feed my cat?", "cat_health"),
        ("我家猫能吃普通猫粮吗", "cat_health"),
        ("What am I allergic to?", "allergy"),
        ("我用的是哪个编辑器", "editor"),
        ("where do I live", "home"),
        ("滨江", "home"),
    ],
)
def test_a_fact_is_found_by_a_paraphrase_or_the_other_language(chat, prompt, key):
    assert keys(chat.asks(prompt)) == [key]


@pytest.mark.parametrize(
    "prompt", ["hello", "写一个快速排序", "How tall is K2?", "asdkjh qwe", "", "🙂"]
)
def test_a_message_that_needs_nothing_gets_nothing(chat, prompt):
    reply = chat.asks(prompt)
    assert reply["items"] == reply["offers"] == []


def test_a_fact_goes_with_a_message_that_needs_it_and_does_not_ask_for_it(chat):
    assert "allergy" in keys(chat.asks("嗓子发炎了，能吃阿莫西林吗"))


def test_a_new_fact_is_only_offered_until_the_model_has_judged_it(chat):
    make_fact("The nightly backup schedule is 2 am", "backup")
    reply = chat.asks("nightly backup schedule")
    assert (keys(reply), offered(reply)["backup"]) == ([], "doubtful")
    catch_up()
    assert keys(chat.asks("nightly backup schedule")) == ["backup"]


def test_an_old_address_does_not_go_without_the_new_one(chat):
    make_fact("上个月搬到了余杭区，不住滨江了", "address", pool="moving", private=False)
    catch_up()
    assert set(keys(chat.asks("我住在杭州哪个区"))) == {"home", "address"}


def test_a_passage_in_the_other_language_is_offered(chat):
    filler = "会议室的投影仪和白板由行政部统一管理。\n\n" * 30
    make_artifact("手册", f"# 行政\n\n{filler}# 备份\n\n数据库每天凌晨两点自动备份，保留三十天。\n")
    catch_up()
    offers = chat.asks("When is the database backed up, and how long are backups kept?")["offers"]
    (passage,) = (row for row in offers if row["reason"] == "passage")
    assert "备份" in passage["preview"]


@pytest.mark.parametrize("prompt", ["hello", "帮我写一封请假邮件", "Explain how a B-tree splits"])
def test_a_passage_that_is_merely_the_nearest_is_not_offered(chat, prompt):
    sections = [
        "Hey, good to see you! How have you been lately?",
        "报销单请在每月二十五日之前交给财务，并附上发票。",
        "A hash table finds a key in constant time, and grows when it is two thirds full.",
    ]
    for number, text in enumerate(sections):
        make_artifact(f"Notes {number}", text)
    catch_up()
    assert "passage" not in offered(chat.asks(prompt)).values()
