import pytest

from memories.queries.audience import ANY_MODEL
from memories.queries.catalog import catalog_page
from memories.queries.pages import body_page
from tests.support.factories import make_artifact, make_fact
from tests.support.search_model import catch_up, running_model

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

FACTS = {
    "a": "用户对青霉素过敏",
    "b": "团子是一只十岁的猫，有肾病，只能吃处方粮",
    "c": "The billing service is deployed on Kubernetes in Frankfurt",
    "d": "每周三下午三点开项目例会",
    "e": "My sister teaches violin in Oslo",
}


@pytest.fixture(autouse=True)
def _model(db):
    with running_model():
        for key, text in FACTS.items():
            make_fact(text, key, private=False)
        yield


def texts(query, **options):
    catch_up()
    return [row["preview"] for row in catalog_page(query, **options)["items"]]


@pytest.mark.parametrize(
    ("question", "key"),
    [
        ("What am I allergic to?", "a"),
        ("我家猫能吃普通猫粮吗", "b"),
        ("计费服务部署在哪里？", "c"),
        ("When is the weekly project meeting?", "d"),
    ],
)
def test_meaning_finds_paraphrases_and_the_other_language(question, key):
    assert texts(question)[0] == FACTS[key]


@pytest.mark.parametrize("nonsense", ["xqzvkw", "asdf qwer zxcv", "鑫犇淼焱", "8f3a9c1e77"])
def test_nonsense_finds_nothing(nonsense):
    assert texts(nonsense) == []


def test_a_number_finds_no_other_number():
    for text in ("近视 550 度", "英语六级 520", "结婚纪念日 2020 年 10 月 18 日", "端口是 5432"):
        make_fact(text, private=False)

    assert texts("5432") == ["端口是 5432"]


def test_the_query_as_typed_comes_before_any_match_by_meaning():
    make_fact("The band Penicillin Allergy plays on Friday")

    assert texts("penicillin allergy")[:2] == [
        "The band Penicillin Allergy plays on Friday",
        FACTS["a"],
    ]


def test_meaning_finds_nothing_private_for_a_model():
    make_fact("用户对花生过敏", private=True)

    assert "用户对花生过敏" in texts("Am I allergic to peanuts?")
    assert "用户对花生过敏" not in texts("Am I allergic to peanuts?", audience=ANY_MODEL)


def test_a_question_in_the_other_language_opens_at_its_passage():
    rollback = "## 回滚\n\n迁移失败时，先停止写入，再从备份恢复数据库。\n\n"
    colours = "## 配色\n\n" + "按钮用蓝色，背景用浅灰色，标题加粗。" * 40 + "\n\n"
    make_artifact("手册", colours + rollback + colours)
    catch_up()

    page = body_page("手册", query="How do I restore the database after a failed migration?")

    assert page["content"].startswith(rollback)
