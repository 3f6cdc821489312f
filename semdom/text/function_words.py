"""English words that carry grammar, and words whose swap would change what a text asserts."""

_DETERMINERS = "a an the this that these those each both all any some such other same own few more most only"
_PRONOUNS = """i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves who whom which what"""
_AUXILIARIES = "am is are was were be been being have has had having do does did doing can will should"
_PREPOSITIONS = """about above after against at before below between by down during for from in into of off
    on out over through to under until up with"""
_LINKS = "and but or nor if because as while than so then when where why how here there"
_ADVERBS = "again further once just now too very no not"
# What is left of contractions in tokenised corpora: "ca n't", "it 's".
_CLITICS = "s t d ll m re ve o y ca wo ai"

STOP_WORDS = frozenset(
    " ".join([_DETERMINERS, _PRONOUNS, _AUXILIARIES, _PREPOSITIONS, _LINKS, _ADVERBS, _CLITICS]).split()
)
NEGATIONS = frozenset("no not nor never neither none nothing nobody nowhere without cannot".split())
NUMBERS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
    billion dozen first second third fourth fifth sixth seventh eighth ninth tenth half twice""".split()
)

# Grammar words that can often stand for each other. WordNet has few of them.
_STAND_INS = """
    but: yet though although; yet: but though; though: although but while; although: though while; while: whilst although as
    because: since as; if: provided when; until: till; so: thus; despite: notwithstanding
    very: really quite highly extremely most; too: overly excessively; just: merely simply only; only: merely just solely
    again: anew; now: currently; each: every; every: each; some: several certain; this: that the; these: those the
    about: regarding concerning around; on: upon atop onto; in: inside within; into: inside; under: beneath below underneath
    over: above across; above: over; below: beneath under; through: via across; during: throughout; before: preceding
    after: following; near: beside by; beside: near alongside; toward: towards; towards: toward; among: amongst amid
    that: which; which: that; who: that
"""
STAND_INS = {
    word.strip(): others.split()
    for word, others in (entry.split(":") for entry in _STAND_INS.strip().replace("\n", ";").split(";"))
}
