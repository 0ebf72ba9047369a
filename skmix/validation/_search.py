"""How GA-MLR came to its descriptors, as the methods section of a paper must state it."""

from collections.abc import Iterator

from sklearn.base import BaseEstimator

from skmix._inspect import fitted_parts
from skmix.compounds import CompoundDescriptors
from skmix.features import MixingRuleTransformer, SimplexTransformer
from skmix.models import GAMLRRegressor
from skmix.selection import RedundancyFilter

_Lines = Iterator[tuple[str, object]]


def describe_search(model: BaseEstimator) -> dict[str, str]:
    """List the counts and settings of a fitted GA-MLR, in the order of its steps."""
    if not isinstance(model, GAMLRRegressor):
        return {}
    lines = [*_descriptors(model.featurizer_), *_choice(model), *_selection(model)]
    return {name: str(value) for name, value in lines}


def _descriptors(featurizer: BaseEstimator) -> _Lines:
    if isinstance(featurizer, SimplexTransformer):
        fragments = featurizer.fragments_
        sizes = dict.fromkeys(map(str, (fragments.min_atoms, fragments.max_atoms)))
        yield "Atoms in a simplex", " to ".join(sizes)
        yield "Labelings of the atoms", ", ".join(fragments.labelings)
        yield "Hydrogen atoms", "counted" if fragments.hydrogens else "not counted"
    if not isinstance(featurizer, MixingRuleTransformer):
        return
    transformers = (source.transformer for source in featurizer.features_.sources_)
    parts = [part for own in transformers if own is not None for part in fitted_parts(own)]
    filters = [part for part in parts if isinstance(part, RedundancyFilter)]
    n_kept = len(featurizer.descriptor_names_)
    n_defined = n_kept + sum(int((~own.support_).sum()) for own in filters)
    for own in parts:
        if isinstance(own, CompoundDescriptors):
            families = [own.families] if isinstance(own.families, str) else own.families
            yield "Families of descriptors", ", ".join(families)
    yield "Descriptors of each compound", n_defined + len(featurizer.dropped_descriptors_)
    yield "Of those, defined for every training compound", n_defined
    if filters:
        yield f"Of those, {_filtered(filters[0])} among the training compounds", n_kept
    yield "Mixing rule", ", ".join(featurizer.rules_)


def _choice(model: GAMLRRegressor) -> _Lines:
    if isinstance(model.featurizer, list | tuple) and len(model.featurizer) > 1:
        names = (str(getattr(own, "rule", type(own).__name__)) for own in model.featurizer)
        yield "Candidates, of which the fittest on the training rows was chosen", ", ".join(names)


def _selection(model: GAMLRRegressor) -> _Lines:
    selector = model.selector_
    yield "Mixture descriptors offered", model.filter_.n_features_in_
    yield f"Of those, {_filtered(model.filter_)} in the training rows", selector.n_features_in_
    yield "Descriptors selected", len(model.selected_names_)
    grown = f"grown until one more lowers the RMSE by under {100 * selector.min_gain:g} %"
    yield "Size of the equation", grown if model.n_features_to_select == "auto" else "fixed"
    folds = f"{model.cv}-out" if isinstance(model.cv, str) else model.cv
    yield "Fitness", f"RMSE, {'leave-one-out' if model.cv == 'loo' else folds}"
    yield "Largest VIF allowed", "any" if model.max_vif is None else f"{model.max_vif:g}"
    if n_generations := len(selector.convergence_) - 1:
        yield "Search", "genetic algorithm, with a local search by swaps of one descriptor"
        yield "Population", selector.population_size
        yield "Generations", n_generations
        yield "Generations without gain that end the search", selector.patience
        yield "Seed of the search", model.random_state
    else:
        yield "Search", "every subset"


def _filtered(redundancy: RedundancyFilter) -> str:
    limit = redundancy.max_correlation
    return f"not near-constant and with |r| {'< 1' if limit == 1 else f'≤ {limit:g}'}"
