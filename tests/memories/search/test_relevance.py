from datetime import timedelta

import pytest
from django.utils import timezone

from memories import search
from memories.services.trash import entries_trash
from tests.support.factories import make_artifact, make_fact, only

FACTS = {
    "cat": "用户养了一只猫，叫团子，对鸡肉过敏",
    "city": "用户住在杭州西湖区",
    "meeting": "每周三下午三点开项目例会",
    "coffee": "喜欢喝不加糖的美式咖啡",
    "billing": "The billing service uses PostgreSQL 15 on port 5433",
    "sister": "My sister Ingrid lives in Oslo and teaches violin",
    "car": "Drives a 2019 Subaru Outback, and thinks that it is great",
}
PASTED = "".join(f"Line {number} of a log that says nothing much.\n" for number in range(3000))


@pytest.fixture
def recalled(settle):
    def recalled(prompt, **options):
        settle()
        return [fact.key for fact in search.relevant_facts(prompt, **{"limit": 10} | options)]

    return recalled


@pytest.fixture(params=[0, 60], ids=["alone", "among others"])
def pool(request, db):
    for key, text in FACTS.items():
        make_fact(text, key, at=timezone.now() - timedelta(days=20))
    for number in range(request.param):
        make_fact(f"用户喜欢第 {number} 号方案 and the other notes in there", f"note_{number}")


@pytest.mark.usefixtures("pool")
def test_an_old_fact_is_recalled_and_nothing_else(recalled):
    expected = {
        "我的猫叫什么名字？": ["cat"],
        "团子能吃鸡肉吗": ["cat"],
        "杭州周末有什么好玩的地方": ["city"],
        "Which port does the billing database listen on?": ["billing"],
        "Suggest a birthday gift for my sister": ["sister"],
        "When should I change the oil in my Subaru?": ["car"],
        "Where does Ingrid live? 项目例会是几点？": ["meeting", "sister"],
    }

    assert {prompt: recalled(prompt) for prompt in expected} == expected


@pytest.mark.usefixtures("pool")
def test_small_talk_and_other_subjects_recall_nothing(recalled):
    prompts = ["", " \n", "?!", "你好", "好的，继续", "谢谢！", "我有点累了", "今天天气怎么样？"]
    prompts += ["hi there", "Thanks, that is great!", "What is the capital of Australia?"]
    prompts += ["如何设计用户登录系统", "年轻人为什么喜欢熬夜刷手机", "解释一下量子纠缠", PASTED]

    assert [prompt[:40] for prompt in prompts if recalled(prompt)] == []


@pytest.mark.usefixtures("pool")
@pytest.mark.parametrize(
    "layout", ["{question}\n{log}", "{log}{question}", "{part}{question}\n{part}"]
)
def test_a_question_is_found_in_a_long_prompt(recalled, layout):
    prompt = layout.format(
        question="Where does Ingrid live?", log=PASTED, part=PASTED[:9000] + "\n"
    )

    assert recalled(prompt) == ["sister"]


def test_a_pool_about_one_subject_is_recalled_up_to_the_limit(recalled):
    for number in range(23):
        make_fact(f"PostgreSQL database {number}", f"db_{number}")

    assert len(recalled("PostgreSQL database", limit=20)) == 20


def test_only_facts_in_use_in_the_given_pools_are_recalled(recalled):
    make_fact("Plays violin", "own", pool="chat-1")
    make_fact("Plays violin", "elsewhere", pool="chat-2")
    make_fact("Plays violin", "archived", archived=True)
    make_artifact("artifact", "Plays violin")
    entries_trash(only(make_fact("Plays violin", "trashed")))

    assert sorted(recalled("violin")) == ["elsewhere", "own"]
    assert recalled("violin", pool_ids=["chat-1"]) == ["own"]
    assert recalled("violin", pool_ids=[]) == []
