"""What becomes private. The sample texts are invented, and model-labelled."""

import pytest

from memories import changes
from memories.errors import StaleVersion
from memories.harvest.privacy import answer_is_private, is_private
from memories.harvest.undo import harvest_undo, harvest_withdraw
from memories.models import SHARED, Entry, Policy, Reach, Source
from memories.services.entries import NoProject, Protected, Provenance, entry_update, fact_write
from memories.services.filing import chat_file, workspace_join
from memories.services.organising import (
    entries_add_privacy,
    entries_move,
    entries_set_reach,
    pools_merge,
)
from memories.services.pools import pool_set_private
from memories.services.suggestions import suggestion_accept
from tests.memories.harvest.speaking import Speaker, fresh
from tests.support.factories import (
    BY_USER,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    make_suggestion,
    only,
    text_of,
)
from tests.support.tags import tag

DIAGNOSIS = "去年确诊了糖尿病"
EXTENSION = Provenance(Source.WEB, restricted=True)
SECRETS = [
    "身份证号 11010519491231002X",
    "110105194912310021",
    "Card 4111111111111111",
    "6222 0212 3456 7890 123",
    "护照号码是 E12345678",
    "SSN 078-05-1120",
    "DE89 3704 0044 0532 0130 00",
    "数据库密码是 hunter22",
]


def change(entry, by=BY_USER, **parts):
    return entry_update(entry.ref, fresh(entry).version, by, **parts)


@pytest.mark.parametrize(
    "text",
    [
        *SECRETS,
        "妻子去年流产过一次",
        "下周去精神科复诊",
        "每天吃一片舍曲林",
        "有哮喘且对花粉过敏",
        "房贷还剩八十万",
        "月薪两万三",
        "正在和前公司劳动仲裁",
        "和老婆吵架了",
        "拿到了字节的offer",
        "Takes 50mg of sertraline",
        "Has had tendinitis since May",
        "Owes his brother $4,000",
        "Is suing a former landlord",
        "Broke up with Sam in March",
        "Is interviewing at two start-ups",
    ],
)
def test_a_sensitive_text_is_private(text):
    assert is_private(None, text)


@pytest.mark.parametrize(
    "text",
    [
        "The health check is at /health",
        "健康检查接口每十秒调用一次",
        "Wants to pay off technical debt in April",
        "先还技术债，再改这个毛病",
        "缓存了最近的订单",
        "当前任务是确保单元测试通过，再具体检查主流产品的员工资料",
        "Prefers composition to inheritance",
        "Downloads must resume after a failure",
        "Order 1790000004251 shipped on 2026-03-14",
        "Passport expires on 2031-05-02",
        "妻子喜欢爬山",
        "Logs GPS tracks in a std::vector",
        "对青霉素过敏",
        "Is allergic to penicillin",
    ],
)
def test_an_ordinary_text_is_not(text):
    assert not is_private(None, text)


def test_the_key_is_judged_too():
    assert is_private("wife_health", "Better since June")
    assert not is_private("cat_health", "肾病，吃处方粮")


def test_an_exported_answer_is_judged_by_its_name_and_beginning():
    assert answer_is_private("离婚协议", "# 草稿")
    assert not answer_is_private("Schema", "A table. " * 100 + "salary")


def test_a_tag_gives_privacy_and_hints_but_no_secret_hint(chat):
    fact = chat.writes(tag("plan", "Sees Kim on Friday", private="true", when="周五 Friday"))
    assert (fact.private, fact.privacy_chosen, fact.hints) == (True, False, "周五 Friday")
    assert chat.writes(tag("wifi", "Has a router", when="password is hunter22")).hints == ""


def test_a_workspace_s_notes_about_itself_are_spared_also_when_the_user_edits_them(db):
    dsh = Speaker("one", "clinic")
    note = dsh.writes(tag("schema", "The diagnosis table holds each patient's medication"))
    assert not change(note, content="The diagnosis table is partitioned").private
    assert only(note).workspace_notes().exists()

    assert dsh.writes(tag("condition", DIAGNOSIS, "always")).private
    assert dsh.writes(tag("leave", "用户下周要去精神科复诊")).private
    assert dsh.writes(tag("fixture", SECRETS[0])).private


@pytest.mark.parametrize(
    ("text", "personal"),
    [
        ("确诊了甲状腺癌，下月手术", True),
        ("用户有抑郁症", True),
        ("正在找工作", True),
        ("月薪三万", True),
        ("User has ADHD", True),
        ("The user is going through a divorce", True),
        ("His daughter has leukemia", True),
        ("The user's salary is $120k", True),
        ("Takes lithium for bipolar disorder", True),
        ("Going through a custody dispute", True),
        ("Biopsy on Friday", True),
        ("Salary is 140k", True),
        ("Has dialysis on Mondays, so no server work then", True),
        ("下周要住院，接口先不改", True),
        ("患有类风湿", True),
        ("用户是乙肝携带者", True),
        ("下周去面试", True),
        ("Takes the diagnosis from the patient table", False),
        ("Prescriptions expire after 30 days", False),
        ("用户可以上传病历", False),
        ("下周上线复诊提醒", False),
        ("病历表记录确诊日期和用药", False),
        ("工资单每月 5 号生成", False),
        ("工资 5 号发放，由定时任务触发", False),
        ("Each user has loans and a credit score", False),
        ("The user has a salary field", False),
    ],
)
def test_a_workspace_s_note_is_not_spared_when_it_is_about_the_user(text, personal):
    assert is_private(None, text)
    assert is_private(None, text, workspace_note=True) == personal


def test_a_note_that_a_web_chat_has_rewritten_is_no_longer_the_workspace_s(chat):
    note = Speaker("one", "shop").writes(tag("status", "On track"))
    chat_file("chat", "shop")
    assert chat.writes(tag("status", "Late")) == note
    assert change(note, content="Prescriptions expire soon").private


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_that_the_user_pushes_is_kept_and_private(db, secret):
    fact, _added = fact_write(secret, Provenance(Source.DSH, "one"), pool_id=make_project())
    assert fact.private


def test_judging_never_makes_a_fact_public(chat):
    chat.says(tag("note", DIAGNOSIS))
    assert change(chat.writes(tag("note", "Likes tea")), content="Likes coffee").private


def test_the_user_s_choice_stands_for_their_own_edits_but_not_a_model_s(chat):
    fact = change(chat.writes(tag("note", DIAGNOSIS)), private=False)
    assert not chat.writes(tag("note", DIAGNOSIS, private="true")).private
    assert not change(fact, content="糖尿病已控制").private
    assert entries_add_privacy(only(fact)) == 0
    assert chat.writes(tag("note", "糖尿病加重了")).private


@pytest.mark.parametrize("how", ["undo", "regenerate"])
def test_a_private_text_that_is_brought_back_is_private_again(chat, how):
    chat.says(tag("door", "The key is under the pot", private="true"))
    fact = change(chat.writes(tag("door", "The key is with a locksmith")), private=False)
    if how == "undo":
        harvest_undo(fact.ref, fact.version, "chat")
    else:
        harvest_withdraw("chat", ["2"])
    assert (text_of(fact), fresh(fact).private) == ("The key is under the pot", True)


def test_a_class_above_manual_clears_privacy(db):
    fact = make_fact(DIAGNOSIS)
    assert change(fact, policy=Policy.MANUAL).private
    assert not change(fact, policy=Policy.UNIVERSAL).private


def test_an_accepted_correction_is_judged_unless_its_like_was_shared_on_purpose(db):
    diet, shared = make_fact("Eats anything", "diet"), make_fact(DIAGNOSIS, "condition")
    for fact in (diet, shared):
        suggestion_accept(make_suggestion(change(fact, policy=Policy.UNIVERSAL), "糖尿病").uuid)
    assert (fresh(diet).private, fresh(shared).private) == (True, False)


def test_privacy_added_later_leaves_the_version_and_tells_the_feed(db):
    fact, artifact, seen = make_fact(), make_artifact(), changes.latest()
    assert entries_add_privacy(Entry.objects.all()) == 1
    assert (fresh(fact).private, fresh(fact).version) == (True, fact.version)
    assert changes.latest() > seen
    assert not fresh(artifact).private


@pytest.mark.parametrize(
    "leave",
    [
        lambda fact: change(fact, pool_id=SHARED),
        lambda fact: entries_move(only(fact), SHARED),
        lambda fact: pools_merge([fact.pool_id], SHARED),
    ],
)
def test_what_leaves_a_private_pool_stays_private(db, leave):
    fact = make_fact(pool=make_project(), private=False)
    pool_set_private(fact.pool_id, private=True)
    assert fresh(fact).reach == Reach.PRIVATE
    leave(fact)
    assert (fresh(fact).pool_id, fresh(fact).private) == (SHARED, True)


def test_what_a_private_chat_says_about_the_user_is_private(chat):
    earlier, unrelated = chat.writes(tag("city", "Oslo", "always")), make_fact()
    make_chat("chat", private=True)
    assert chat.writes(tag("job", "Nurse", "always")).private
    assert (fresh(earlier).private, fresh(unrelated).private) == (True, False)


def test_so_is_what_a_private_workspace_has_said(db):
    job = Speaker("one", "shop").writes(tag("job", "Nurse", "always"))
    city = Speaker("two", "blog").writes(tag("city", "Oslo", "always"))
    Speaker("three", "shop").says(tag("db", "MySQL"))
    pool_set_private("shop", private=True)
    assert (fresh(job).private, fresh(city).private) == (True, False)


@pytest.mark.parametrize("first_choices", [[], ["blog"]])
def test_so_is_what_a_chat_said_before_it_was_filed_under_a_private_project(chat, first_choices):
    job = chat.writes(tag("job", "Nurse", "always"))
    for project in [*map(make_project, first_choices), make_project(private=True)]:
        chat_file("chat", project)
    assert fresh(job).private


def test_a_text_that_a_chat_takes_out_of_a_private_project_stays_private(chat):
    project = make_project()
    make_fact("Kim", "contact", pool=project)
    chat_file("chat", project)
    chat.says(tag("contact", "Kim"))
    pool_set_private(project, private=True)
    chat_file("chat", None)
    assert (Entry.objects.count(), Entry.objects.public().count()) == (2, 0)


def test_a_private_subfolder_makes_its_new_project_private(db):
    Speaker("old", "folder").says(tag("db", "MySQL"))
    pool_set_private("folder", private=True)
    workspace_join("root", "shop", "folder")
    Speaker("new", "root").says(tag("cache", "Redis"))
    assert not Entry.objects.public().exists()


@pytest.mark.parametrize("reach", Reach)
def test_the_control_sets_any_reach_from_any_other(db, reach):
    project = make_project()
    made = [change(make_fact(one, pool=project), **one.as_change()) for one in Reach]
    seen = changes.latest()
    assert entries_set_reach(only(*made), reach, BY_USER, seen=seen) == 3
    assert {(fact.reach, fact.privacy_chosen) for fact in only(*made)} == {(reach, True)}
    with pytest.raises(StaleVersion):
        entries_set_reach(only(*made), next(r for r in Reach if r != reach), BY_USER, seen=seen)


def test_only_a_project_s_memory_has_the_project_class(db):
    with pytest.raises(NoProject):
        change(make_fact(), policy=Policy.PROJECT)
    with pytest.raises(NoProject):
        entries_set_reach(Entry.objects.all(), Reach.PROJECT, BY_USER, seen=changes.latest())

    project = make_project()
    one, two = (make_fact(text, pool=project, policy=Policy.PROJECT) for text in "12")
    change(one, pool_id=SHARED)
    entries_move(only(two), SHARED)
    assert {fact.policy for fact in only(one, two)} == {Policy.MANUAL}


@pytest.mark.parametrize("trait", ["universal", "pinned"])
def test_a_restricted_caller_may_hide_a_protected_fact_but_not_overwrite_it(db, trait):
    fact = make_fact("中文", "language", **{trait: True})
    with pytest.raises(Protected):
        fact_write("Klingon", EXTENSION, key="language")
    assert text_of(fact) == "中文"
    assert change(fact, EXTENSION, private=True).private
    assert change(fact, EXTENSION, private=False).private


def test_a_restricted_caller_cannot_reclassify(db):
    with pytest.raises(Protected):
        change(make_fact(), EXTENSION, policy=Policy.UNIVERSAL)
