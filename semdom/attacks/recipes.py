"""Finding a recipe by name. Each is imported only when it is used."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from semdom.attacks.search import FunctionSearch, Search
from semdom.attacks.toolkit import Toolkit
from semdom.errors import SemdomError
from semdom.user_code import is_reference, load_object

Recipe = Callable[[Toolkit], Any]

DEFAULT_RECIPE = "semdom"
RECIPES = {
    DEFAULT_RECIPE: "semdom.attacks.everyday.recipe:everyday",
    "paper": "semdom.attacks.greedy_recipes:paper",
    "pwws": "semdom.attacks.greedy_recipes:pwws",
    "textfooler": "semdom.attacks.greedy_recipes:textfooler",
    "bae": "semdom.attacks.greedy_recipes:bae",
    "bert-attack": "semdom.attacks.greedy_recipes:bert_attack",
}
# Raise a recipe's number when its rows change, so that no folder mixes old rows with new ones.
_REVISIONS = {DEFAULT_RECIPE: 3}
_REVISIONS_ON_PAIRS = _REVISIONS | {"paper": 2, DEFAULT_RECIPE: 4}
FIRST_REVISION = 1


def recipe_revision(recipe: Any, on_pairs: bool) -> int:
    revisions = _REVISIONS_ON_PAIRS if on_pairs else _REVISIONS
    return revisions.get(recipe, FIRST_REVISION) if isinstance(recipe, str) else FIRST_REVISION


def find_recipe(recipe: Any) -> Recipe:
    if callable(recipe):
        return recipe
    if is_reference(recipe):
        return load_object(recipe)
    if recipe not in RECIPES:
        raise SemdomError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}, or give file.py:name.")
    return resolve_name(RECIPES[recipe])


def build_search(recipe: Recipe, tools: Toolkit) -> Search:
    search = recipe(tools)
    return search if isinstance(search, Search) else FunctionSearch(search)
