import pytest
from django.db import transaction
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from memories import search
from memories.models import Entry
from memories.queries.scope import Scope
from memories.search import scoring
from memories.services.trash import entries_trash
from tests.support.factories import make_artifact, make_fact, only, text_of

PADDING = "无关的内容，只为占位。 Unrelated words that only take room.\n"


def make_facts(**texts):
    return [make_fact(text, key) for key, text in texts.items()]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("绿茶", "用户喜欢喝绿茶"),
        ("茶", "用户喜欢喝绿茶"),
        ("绿茶 喜欢", "用户喜欢喝绿茶"),
        ("我平时喜欢喝什么茶？", "用户喜欢喝绿茶"),
        ("Django项目", "这个 django 项目用 SQLite"),
        ("TEA green", "Likes green tea"),
        ("Which teas does she like?", "Likes green tea"),
        ("buy bicycles", "Bought a bicycle"),
        ("cafe", "Meets at the Café"),
        ("café", "Meets at the cafe\u0301"),
        ("strasse", "Lives on the Straße"),
        ("ｐｙｔｈｏｎ３", "Writes Python3"),
        ("python", "Writes Ｐｙｔｈｏｎ"),
        ("gres", "Runs ＰＯＳＴＧＲＥＳＱＬ"),
        ("user", "Calls getUserById"),
        ("serBy", "Calls getUserById"),
        ("injection_ch", "Sets max_injection_chars"),
        ("postg conf", "Edits the configuration of PostgreSQL"),
        ("++", "Writes C++"),
        ("🐈", "Has a 🐈\ufe0f"),
        ("the who", "Listens to The Who"),
        ("タワー", "東京タワーに行った"),
        ("서울", "서울에서 산다"),
        ("ab" * 100, f"A key: {'ab' * 100}"),
        ("tea\x00\ud800", "Likes tea"),
        ("МОСКВА", "Любимый город: москва"),
    ],
)
def test_a_query_finds_its_text_and_no_other(names, query, text):
    make_facts(one=text, two="Plays chess on Sundays", three="周末下象棋")

    assert names(query) == ["one"]


@pytest.mark.parametrize(
    "typed",
    ['"', '"a" OR "b"', "NEAR(a b)", "a AND", "NOT", "x*", "^x", "-x", "terms:x", "a & !b", "x:*",
     "100%", "%s", "_", "\\", "'; DROP TABLE x --", "{a,b}", "NULL", "(?i)[", "\x01"],
)  # fmt: skip
def test_operators_typed_into_a_query_are_text(names, typed):
    make_facts(one=f"before {typed} after", two="a b x 100 terms", three="周末下象棋")

    found = names(typed)

    assert found[0] == "one"
    assert "three" not in found


def test_languages_named_by_symbols_are_told_apart(names):
    make_facts(plus="Writes C++ at work", sharp="Writes C# at home", plain="Takes vitamin C")

    assert [names(query) for query in ("c++", "C#")] == [["plus"], ["sharp"]]
    assert names("c")[0] == "plain"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("C#", "用C#写后端"),
        ("notepad", "Edits in Notepad++"),
        ("python", "关注了#Python#话题"),
        ("++", "Writes C++"),
        ("getUser", "Calls getUserById"),
        ("UserBy", "Calls getUserById"),
        ("iphone", "买了iPhone15"),
        ("sql", "Runs mysql"),
        ("5678", "电话 13912345678"),
        ("HashMap", "Prefers LinkedHashMap"),
        ("서울", "서울에서 산다"),
        ("don't", "I don’t drive"),
        ("wordplay", "Enjoys word\u200bplay"),
        ("qt", "Writes pyqt6"),
    ],
)
def test_a_match_in_a_longer_word_is_not_hidden_by_a_plain_one(names, query, text):
    make_facts(plain=f"Has {query} alone", inside=text, other="Get the user by name, in C")

    assert {"plain", "inside"} == set(names(query))


def test_symbols_typed_rank_above_the_bare_word(names):
    make_fact("Binds request parameters", "InitBinder")
    make_fact("A class sets itself up in __init__, and never in __new__", "classes")

    assert names("__init__") == ["classes", "InitBinder"]


def test_a_note_is_named_by_the_end_of_its_path(names):
    make_artifact("dev/SQL/SQL", PADDING * 50)
    make_artifact("dev/SQL/Joins", "SQL joins")

    assert names("sql") == ["dev/SQL/SQL", "dev/SQL/Joins"]


def test_hints_are_searched_and_never_shown(page):
    make_fact("Mimi has weak kidneys", "cat", hints="猫粮 feeding")

    (row,) = page("猫粮")["items"]

    assert row["preview"] == "Mimi has weak kidneys"
    assert page("What should I feed her?")["total"] == 1


@pytest.mark.parametrize("word", ["茶", "简历", "数据库", "resume"])
def test_the_text_that_holds_a_word_comes_before_those_hinted_with_it(names, word):
    make_fact(f"上个月整理过 {word}，放在桌面上的文件夹里", "holding", hints=word)
    make_fact("叫小林", "hinted", hints=f"{word}, 署名")

    assert names(word) == ["holding", "hinted"]


def test_a_hit_has_its_passage_and_its_scores(settle):
    text = f"# Intro\n{PADDING * 30}\n# Rollback\nStop all writes first.\n"
    make_artifact("Plan", text)
    make_fact("Writes poems")
    settle()

    hits = search.Question("When do I stop writes?").candidates(Entry.objects.all(), 5)

    plan, poems = sorted(hits, key=lambda hit: hit.entry.id)
    assert plan.passage.of(text) == "# Rollback\nStop all writes first.\n"
    assert (plan.passage.headings, plan.cover, plan.meaning) == (("Rollback",), 1, None)
    assert 0 < poems.cover < 0.5
    assert (plan.shared, poems.shared) == (2, 1)
    assert poems.words > poems.rarity > 0


@pytest.mark.parametrize(
    ("query", "marked"),
    [("STRASSE 1", ["Straße 1"]), ("Who paints 绿茶叶？", ["paint", "绿茶叶"]), ("zebra", [])],
)
def test_highlights_mark_the_query_or_else_its_words(query, marked):
    text = "ﬁne, repainted: painting 绿茶叶 in Straße 1"

    assert [text[start:end] for start, end in search.highlights(query, text)] == marked


def test_a_passage_cut_inside_words_ranks_above_partial_matches(names):
    make_artifact("Runbook", f"{PADDING * 200}Restart the billing database nightly.{PADDING * 200}")
    for number in range(15):
        make_fact(f"Art of the billing database, night {number}", f"note {number}")

    assert names("start the billing database night")[0] == "Runbook"


def test_a_name_that_lacks_part_of_the_query_comes_after_the_query_as_typed(names):
    make_fact("Takes vitamin D in winter", "winter")
    make_fact("Every day", "vitamin C")

    assert names("vitamin D") == ["winter", "vitamin C"]


def test_names_then_the_query_as_typed_then_all_its_words_come_first(names):
    make_fact("Nothing here", "green tea")
    make_fact("Nothing here", "my green tea notes")
    make_fact("Drinks green tea every single morning, without fail, before the first meeting", "a")
    make_fact("Tea that is green", "b")
    make_fact("Tea", "c")

    assert names("Green Tea") == ["green tea", "my green tea notes", "a", "b", "c"]


def test_the_spelling_typed_ranks_above_its_relatives(names):
    make_facts(a="Keeps a shelf of books about painting, mostly in oils", b="Paints")

    assert names("painting") == ["a", "b"]


@pytest.mark.parametrize(
    ("query", "text", "lookalike"),
    [
        ("绿茶", "喜欢绿茶", "喜欢红茶和绿色"),
        ("数据库", "维护数据库", "做数据分析"),
        ("吉他", "会弹吉他", "住在吉林"),
        ("目的地", "目的地是京都", "地理题目"),
        ("api_key", "Rotates the api_key", "Uses the API"),
    ],
)
def test_a_keyword_brings_no_lookalikes(names, query, text, lookalike):
    make_facts(one=text, two=lookalike)

    assert names(query) == ["one"]


@pytest.mark.parametrize("query", ["zebra", "斑马", "吉他", "old-token", "!?"])
def test_a_query_that_nothing_holds_finds_nothing(page, query):
    make_facts(one="住在吉林，会骑马", two="Keeps the new-token")

    assert page(query)["total"] == 0


def test_partial_matches_only_fill_the_page(page):
    make_fact("Green tea", "whole")
    for number in range(30):
        make_fact(f"Green thing {number}")

    found = page("tea green")

    assert (found["total"], found["items"][0]["key"]) == (10, "whole")


def test_words_too_common_to_score_still_find_entries(names, monkeypatch):
    monkeypatch.setattr(scoring, "_COMMON_WORD", 1)
    monkeypatch.setattr(scoring, "_COMMON_SHARE", 0)
    make_facts(w="Tea one", x="Tea two", y="Coffee one", z="Coffee two")

    assert sorted(names("tea coffee")) == ["w", "x", "y", "z"]


@pytest.mark.parametrize("query", ["billing", "Which port does the billing database use?"])
def test_long_artifacts_do_not_crowd_out_a_fact(names, query):
    make_fact("The billing database listens on port 5433", "fact")
    for number in range(12):
        make_artifact(f"Report {number}", (PADDING * 70).join(["billing", "use port", "database"]))

    assert names(query)[0] == "fact"


def test_a_question_finds_the_artifact_that_answers_it(names):
    make_artifact("手册", PADDING * 200 + "回滚数据库迁移之前，先停止写入。" + PADDING * 200)
    for number in range(20):
        make_fact(f"第 {number} 台服务器在机房", f"server {number}")

    assert names("回滚迁移的时候应该先做什么？")[0] == "手册"


def test_a_match_is_raised_by_the_match_written_next_to_it(names):
    make_facts(
        topic="Adopted a greyhound from the shelter",
        reply="Its name is Comet",
        **{f"gap {number}": "Plays chess" for number in range(2)},
    )
    for number in range(9):
        make_fact(f"Its name is Wei {number}", f"other {number}", pool=f"chat-{number}")

    found = names("What is the name of the greyhound?")

    assert found[0] == "topic"
    assert found.index("reply") <= 5


def test_filters_and_the_trash_narrow_a_search(names):
    make_fact("tea", "shared fact")
    make_fact("tea", "in chat", pool="chat-1")
    make_fact("tea", "universal", universal=True)
    make_fact("tea", "archived", archived=True)
    make_artifact("artifact", "tea")
    entries_trash(only(make_fact("tea", "trashed")))

    assert names("tea", Scope(pool="chat-1")) == ["in chat"]
    assert names("tea", Scope(kind="artifact")) == ["artifact"]
    assert names("tea", Scope(policy="universal")) == ["universal"]
    assert names("tea", Scope(key="archived")) == ["archived"]
    assert len(names("tea")) == len(names("ea")) == 5


@pytest.mark.parametrize("query", ["tea", "Who has tea or coffee?", "ea", "PotOf"])
def test_pages_of_a_search_hold_each_match_once(page, query):
    refs = {make_fact(f"tea aPotOf{'X' * number}").ref for number in range(45)}

    pages = [page(query, offset=offset, limit=20) for offset in (0, 20, 40)]

    assert [(one["total"], one["nextOffset"]) for one in pages] == [(45, 20), (45, 40), (45, None)]
    assert sorted(row["ref"] for one in pages for row in one["items"]) == sorted(refs)


def test_a_queryset_is_ranked_as_the_api_ranks_it(names, settle):
    make_facts(c="Tea", a="Green tea", b="Tea, green", d="Chess")
    entries_trash(only(make_fact("Green tea", "binned")))

    assert names("green tea") == ["a", "b", "c"]
    settle()
    assert [one.key for one in search.ranked(Entry.objects.live(), "green tea")] == ["a", "b", "c"]
    assert [one.key for one in search.ranked(Entry.objects.trashed(), "tea")] == ["binned"]
    assert not search.ranked(Entry.objects.all(), "zebra")


@pytest.mark.parametrize(
    ("query", "passage", "match"),
    [
        ("青霉素", "对青霉素过敏", "青霉素"),
        ("QUASAR", "Sees a ｑｕａｓａｒ", "ｑｕａｓａｒ"),
        ("art", "We start with art", "art\n"),
        ("step 1", "step 10, then step 1", "step 1\n"),
        ("JAVA", "JavaScript is not Java", "Java\n"),
        ("uasa", "Sees a quasar", "uasa"),
        ("When are parties held?", "The party was held in May", "party"),
        ("谁对青霉素过敏呢？", "小林对青霉素严重过敏", "对青霉"),
    ],
)
def test_a_row_shows_its_match_and_gives_the_offset(page, query, passage, match):
    # These change length when folded, or take two UTF-16 units.
    text = "ß…ﬁ😀e\u0301\r\n" * 50 + PADDING * 500 + passage + "\n" + PADDING * 500
    make_artifact("Long", text)

    (row,) = page(query)["items"]

    assert text.startswith(match, row["matchOffset"])
    assert passage in row["preview"]
    assert row["preview"] in text
    assert (len(row["preview"]), row["partial"]) == (80, True)


def test_a_short_fact_is_shown_whole_and_a_name_matches_at_the_start(page):
    make_fact("Drinks it hot, and always likes it to be green", "tea")

    (by_text,), (by_name,) = page("green")["items"], page("tea")["items"]

    assert (by_text["preview"][:6], by_text["partial"]) == ("Drinks", False)
    assert (by_text["matchOffset"], by_name["matchOffset"]) == (41, 0)


PIECES = ["the ", "Running", "getUserById", "C++", "的", "数据库", "ß", "İ", "Σ", "ｆｕｌｌ", "가"]
PIECES += ["\u0301", "\u0323", "\u3099", "か", "…", '"', "*", "_", "12", " ", "\n", "¹", "\u200b"]
characters = st.characters(codec="utf-8", exclude_characters="\x00")
texts = st.lists(st.sampled_from(PIECES) | characters, min_size=1, max_size=25).map("".join)


@settings(max_examples=80)
@given(bodies=st.lists(texts.filter(str.strip), min_size=1, max_size=6), data=st.data())
def test_search_finds_first_all_that_brute_force_finds(page, bodies, data):
    source = data.draw(st.sampled_from(bodies))
    start = data.draw(st.integers(0, len(source) - 1))
    query = source[start : data.draw(st.integers(start + 1, len(source)))].strip()
    assume(query)

    with transaction.atomic():
        # With the query as a word of its own, and as part of a name.
        entries = [make_fact(body) for body in {*bodies, f"a {query} b"}]
        entries += [make_fact("-", f"x{query}x")] if query.isprintable() else []
        stored = {one.ref: f"{one.key or ''}\n{text_of(one)}" for one in entries}
        found = page(query, limit=20)
        transaction.set_rollback(True)

    holding = {ref for ref, text in stored.items() if query in text}
    assert holding <= {row["ref"] for row in found["items"]}
    assert found["total"] == len(found["items"])
    assert all(0 <= row["matchOffset"] < row["chars"] for row in found["items"])
    last = max(place for place, row in enumerate(found["items"]) if row["ref"] in holding)
    for row in found["items"][:last]:
        assert squeezed(query) in squeezed(stored[row["ref"]])


def squeezed(text):
    return "".join(search.fold(text).split())
