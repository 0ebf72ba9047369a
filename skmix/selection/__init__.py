"""Descriptor selection: a redundancy filter and a genetic search over column subsets."""

from skmix.selection._filter import RedundancyFilter
from skmix.selection._selector import GeneticSelector

__all__ = ["GeneticSelector", "RedundancyFilter"]
