"""The little that search knows about English and Chinese."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that build a sentence and name no topic. They are indexed, but count for little.
ENGLISH_FUNCTION_WORDS = _words("""
    a about above after again against all also am an and any are aren as at be because been before
    being below between both but by can could couldn d did didn do does doesn doing don done down
    during each either else ever for from had hadn has hasn have haven having he her here hers
    herself him himself his how i if in into is isn it its itself just ll m many me might mine
    more most much must my myself no nor not of off on once only onto or other our ours ourselves
    out over own re s shall she should shouldn so some such t than that the their theirs them
    themselves then there these they this those through to too under until up upon us ve very was
    wasn we were weren what when where whether which while who whom whose why will with would
    wouldn you your yours yourself
""")
CHINESE_FUNCTION_WORDS = _words("""
    的 了 吗 呢 吧 啊 呀 嘛 哦 我 你 您 他 她 它 是 在 和 与 有 这 那 哪 谁 也 都 就 还 很 把 被
    给 着 过 个 些 啥 我们 你们 他们 她们 它们 咱们 自己 什么 为什么 为何 怎么 怎样 怎么样 怎么办
    如何 多少 多久 哪里 哪儿 哪些 什么时候 什么样 是否 是不是 有没有 能不能 可不可以 一个 一些
    一下 一点 有点 这样 那样 这么 那么 这里 那里 可以 能否 应该 因为 所以 但是 而且 或者 以及 如果
    然后 已经 曾经 关于 对于 请问 记得 来着
""")


def any_of(words: frozenset[str]) -> str:
    """A regular expression that prefers the longest."""
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


# The stemmer handles regular endings only. Forms that are also common nouns are left out.
FORMS_OF = {
    forms.partition("/")[0]: forms.split("/")
    for forms in _words("""
        become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
        catch/caught child/children choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk
        drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought
        find/found fly/flew/flown foot/feet forget/forgot/forgotten get/got/gotten give/gave/given
        go/went/gone/goes grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept
        know/knew/known learn/learnt lend/lent lose/lost make/made man/men mean/meant meet/met
        mouse/mice pay/paid ride/rode/ridden run/ran say/said see/saw/seen seek/sought sell/sold
        send/sent sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent stand/stood
        steal/stole/stolen swim/swam/swum take/took/taken teach/taught tell/told think/thought
        throw/threw/thrown tooth/teeth understand/understood wake/woke/woken wear/wore/worn win/won
        woman/women write/wrote/written
    """)
}
IRREGULAR_FORMS = {form: base for base, forms in FORMS_OF.items() for form in forms}
