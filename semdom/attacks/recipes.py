"""The attacks, each a short declaration. docs/recipes.md lists how they depart from their papers."""

from collections.abc import Callable
from typing import Any

from semdom.attacks.best_first import BestFirst
from semdom.attacks.candidates import at_mask, at_visible_word, from_table
from semdom.attacks.case import Search
from semdom.attacks.constraints import Similar, at_most_share, same_part_of_speech
from semdom.attacks.greedy import Greedy
from semdom.attacks.guard import Guard
from semdom.attacks.neighbours import load_neighbours
from semdom.attacks.pool import Prior, RankedPool
from semdom.attacks.ranking import by_deletion, by_unknown_token, by_weighted_saliency
from semdom.attacks.toolkit import Toolkit
from semdom.errors import SemdomError
from semdom.models.entailment import Entailment
from semdom.models.fluency import Fluency
from semdom.models.ranker import RankedSubstitutes
from semdom.text.relations import all_synonyms
from semdom.text.wordnet import load_wordnet
from semdom.user_code import is_reference, load_object

Recipe = Callable[[Toolkit], Search]


def semdom(tools: Toolkit) -> BestFirst:
    words = tools.shortlister()
    meaning = tools.keep("meaning_guard", Entailment(tools.settings.meaning_guard, tools.device))
    fluency = tools.keep("fluency_guard", Fluency(tools.settings.fluency_guard, tools.device))
    pool = RankedPool(RankedSubstitutes(words), Prior(words))
    return BestFirst(pool, Guard(meaning, fluency), wider_pool=pool.widened())


def paper(tools: Toolkit) -> Greedy:
    candidates = at_mask(tools.proposer(), 20)
    similar = Similar(tools.encoder(), tools.settings.min_similarity)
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


RECIPES: dict[str, Recipe] = {
    "semdom": semdom,
    "paper": paper,
    "pwws": pwws,
    "textfooler": textfooler,
    "bae": bae,
    "bert-attack": bert_attack,
}


def find_recipe(recipe: Any) -> Recipe:
    if callable(recipe):
        return recipe
    if is_reference(recipe):
        return load_object(recipe)
    if recipe not in RECIPES:
        raise SemdomError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}, or give file.py:name.")
    return RECIPES[recipe]
