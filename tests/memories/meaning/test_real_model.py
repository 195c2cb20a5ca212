import pytest

from memories.search import meaning
from tests.support.factories import make_fact
from tests.support.search_model import catch_up

pytestmark = pytest.mark.slow


def test_a_question_is_nearest_its_answer_in_the_other_language(search_model):
    allergy = make_fact("对青霉素过敏")
    make_fact("The staging server listens on port 8443")
    catch_up()
    assert list(meaning.similarities("What am I allergic to?").best(1)) == [allergy.id]
