"""What drives a model's predictions: the effects of ingredients, their pairs and conditions."""

from skmix.explanation._effects import explain
from skmix.explanation._ranking import (
    MOST_INGREDIENTS,
    rank_conditions,
    rank_ingredients,
    rank_pairs,
)

__all__ = ["MOST_INGREDIENTS", "explain", "rank_conditions", "rank_ingredients", "rank_pairs"]
