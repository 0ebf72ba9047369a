"""What drives a model's predictions: the effects of ingredients, and of their pairs."""

from skmix.explanation._effects import explain
from skmix.explanation._ranking import MOST_INGREDIENTS, rank_ingredients, rank_pairs

__all__ = ["MOST_INGREDIENTS", "explain", "rank_ingredients", "rank_pairs"]
