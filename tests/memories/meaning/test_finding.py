"""What the real model finds."""

import pytest

from memories.models import Entry
from memories.search import meaning, search
from tests.support.factories import make_fact
from tests.support.search_model import catch_up

pytestmark = pytest.mark.slow

ANSWERS = {
    "What am I allergic to?": "对青霉素过敏",
    "我家猫能吃普通猫粮吗": "The cat has kidney disease and eats only a renal diet",
    "learning the violin": "会拉小提琴，学了八年",
    "早上喝什么": "Drinks a flat white every morning",
    "dog": "养了一条柯基犬",
}
NONSENSE = ["xqzvbk", "flurble wibbet snorp", "asdfghjkl", "啊吧次额佛个", "9f3k2l0q", "犇猋骉麤"]


@pytest.mark.parametrize(
    "question", ["When is the weekly meeting?", "penicillin allergy", "项目例会"]
)
def test_an_ordinary_question_is_not_taken_for_nonsense(search_model, question):
    assert meaning.similarities(question).floor < 0.61


def test_it_finds_the_other_language_and_nothing_for_nonsense(search_model):
    for text in [*ANSWERS.values(), "The staging server listens on port 8443", "周五下午交周报"]:
        make_fact(text)
    catch_up()
    found = {
        question: [hit.text for hit in search(question, Entry.objects.live())[:1]]
        for question in [*ANSWERS, *NONSENSE]
    }
    assert found == {question: [] for question in NONSENSE} | {
        question: [text] for question, text in ANSWERS.items()
    }
