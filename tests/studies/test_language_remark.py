import pytest

import tdt
from streams import texts
from tdt.report.languages import mixes_languages

ENGLISH, FRENCH = "The river flooded the town", "La rivière a inondé la ville"
CHINESE, ARABIC = "BEIJING (Xinhua) 河水淹没了这个城镇", "غمر النهر المدينة"


@pytest.mark.parametrize(
    ("words", "tags", "mixed"),
    [
        ((ENGLISH, CHINESE), (None, "zh"), True),
        ((ENGLISH, ARABIC), (None, None), True),
        ((ENGLISH, CHINESE), ("en", None), True),
        ((ENGLISH, FRENCH), ("en", "fr"), True),
        ((FRENCH, FRENCH), (None, "fr"), False),
        ((ENGLISH, f"{ENGLISH} of 武汉"), (None, None), False),
        ((CHINESE, "1999"), (None, None), False),
        ((ENGLISH, ""), (None, "en"), False),
    ],
)
def test_untagged_stories_count_by_their_script(words, tags, mixed):
    run = tdt.new_events(texts(*words, language=tags), system="baseline")
    assert ("--system native" in repr(run)) == mixed


def test_translations_and_native_comparison_need_no_remark():
    stories = texts(ENGLISH, CHINESE)
    assert not mixes_languages(tdt.load_system("native"), tdt.read(stories))
    translating = tdt.load_system("default")
    assert mixes_languages(translating, tdt.read(stories))
    stories[1]["translation"] = ENGLISH
    assert not mixes_languages(translating, tdt.read(stories))
