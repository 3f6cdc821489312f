"""The paper's attack and its four baselines. docs/recipes.md lists how they depart from their papers."""

from semdom.attacks.candidates import at_mask, at_visible_word, from_table
from semdom.attacks.constraints import Similar, at_most_share, same_part_of_speech
from semdom.attacks.greedy import Greedy
from semdom.attacks.neighbours import load_neighbours
from semdom.attacks.ranking import by_deletion, by_unknown_token, by_weighted_saliency
from semdom.attacks.toolkit import Toolkit
from semdom.text.relations import all_synonyms
from semdom.text.wordnet import load_wordnet


def paper(tools: Toolkit) -> Greedy:
    candidates = at_mask(tools.proposer(), 20)
    # The paper compares whole inputs. In a short hypothesis alone, one new word often takes the cosine under 0.8.
    similar = Similar(tools.encoder(), tools.settings.min_similarity, joins_pairs=True)
    return Greedy(by_deletion, candidates, [same_part_of_speech(), similar])


def pwws(tools: Toolkit) -> Greedy:
    load_wordnet()
    synonyms = from_table(all_synonyms)
    return Greedy(by_weighted_saliency(synonyms), synonyms)


def textfooler(tools: Toolkit) -> Greedy:
    neighbours = from_table(load_neighbours(tools.settings.neighbours))
    similar = Similar(tools.encoder(), tools.settings.min_similarity, window=15, skip_short_texts=True, stepwise=True)
    return Greedy(by_deletion, neighbours, [same_part_of_speech(nouns_match_verbs=True), similar])


def bae(tools: Toolkit) -> Greedy:
    candidates = at_mask(tools.proposer(), 50)
    similar = Similar(tools.encoder(), tools.settings.min_similarity, window=15, skip_short_texts=True)
    return Greedy(by_deletion, candidates, [same_part_of_speech(nouns_match_verbs=True), similar])


def bert_attack(tools: Toolkit) -> Greedy:
    candidates = at_visible_word(tools.proposer(), 8)
    return Greedy(by_unknown_token, candidates, [at_most_share(0.4), Similar(tools.encoder(), 0.2)])
