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
