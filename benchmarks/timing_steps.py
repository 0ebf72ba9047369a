"""What `timings.py` times, and on which tables.

The tables are made up from RDKit's list of NCI molecules, and for the fire estimators from common
solvents and gases.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import Crippen

import skmix

SOLVENTS = (
    "O CO CCO CCCO CC(C)O CCCCO CC(C)CO CCCCCO CC(C)=O CCC(C)=O CC(=O)CC(C)C O=C1CCCCC1 COC(C)=O "
    "CCOC(C)=O CCCOC(C)=O CCCCOC(C)=O CCCCCC CCCCCCC CCCCCCCC CCCCCCCCC CCCCCCCCCC C1CCCCC1 "
    "CC1CCCCC1 c1ccccc1 Cc1ccccc1 CCc1ccccc1 Cc1ccc(C)cc1 C1CCOC1 CC#N CC(=O)O"
)
GASES = "C CC CCC CCCC C=C C=CC [H][H] [C-]#[O+] N#N O=C=O"
MODEL_FILE = Path("fit", "model.skmix")


@dataclass(frozen=True)
class Shape:
    rows: int
    compounds: int
    components: int = 2
    own_descriptors: int = 0
    training_rows: int | None = None


SHAPES = {
    "paper": Shape(180, 10),
    "paper ×10": Shape(1_800, 100),
    "100k rows": Shape(100_000, 30, training_rows=400),
    "1M rows": Shape(1_000_000, 30, training_rows=400),
    "2,000 compounds": Shape(3_000, 2_000),
    "121 components": Shape(400, 400, components=121),
    "5,000 columns": Shape(400, 60, own_descriptors=5_000),
}


def nci_compounds(count):
    found = {}
    with rdBase.BlockLogs():
        for line in Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines():
            molecule = Chem.MolFromSmiles(line.split()[0])
            if molecule and molecule.GetNumAtoms() <= (12 if count <= 400 else 20):
                smiles = Chem.MolToSmiles(molecule)
                if "." not in smiles and "[" not in smiles:
                    found[smiles] = 300 + molecule.GetNumAtoms() * 6 - 8 * Crippen.MolLogP(molecule)
    drawn = np.random.default_rng(0).choice(list(found), count, replace=False)
    return pd.Series(found)[drawn].rename("value")


def draw_blends(rows, compounds, components, rng):
    """Return the compounds and the fractions of each row. A mixture has three rows or more."""
    mixtures = rng.random((min(rows // 3, 20_000), compounds)).argsort()[:, :components]
    members = mixtures[rng.integers(len(mixtures), size=rows)]
    return members, rng.dirichlet(np.ones(components), rows)


def as_table(smiles, members, x):
    smiles, slots = np.array(smiles, dtype=object), range(x.shape[1])
    return pd.DataFrame(
        {f"smiles_{k + 1}": smiles[members[:, k]] for k in slots}
        | {f"x_{k + 1}": x[:, k] for k in slots}
    )


class Case:
    """A made-up table and its estimators. Files go in the current folder."""

    def __init__(self, shape):
        rng = np.random.default_rng(0)
        self.shape, self.pure = shape, nci_compounds(shape.compounds)
        smiles = self.pure.index.to_numpy(object)
        members, x = draw_blends(shape.rows, shape.compounds, shape.components, rng)
        self.X = as_table(smiles, members, x)
        blended = (x * self.pure.to_numpy()[members] ** -8).sum(axis=1) ** (-1 / 8)
        self.y = pd.Series(blended + rng.normal(size=shape.rows), name="value")
        self.train = self.X[: shape.training_rows], self.y[: shape.training_rows]
        own = rng.normal(size=(shape.compounds, shape.own_descriptors))
        self.descriptors = pd.DataFrame(own, smiles).add_prefix("d") if own.size else None

    def mixer(self, rule="fmol_sum"):
        return skmix.MixingRuleTransformer(rule, descriptors=self.descriptors)

    def gamlr(self):
        return skmix.GAMLRRegressor(self.mixer("norm_cont"))

    def auto(self):
        return skmix.MixtureRegressor(descriptors=self.descriptors)

    def classifier(self):
        return skmix.MixtureClassifier(descriptors=self.descriptors)

    def rule(self):
        return skmix.BlendingRuleRegressor("liaw", pure_values=self.pure)

    def domain(self, estimator):
        return skmix.ApplicabilityDomain(estimator, coverage=0.9, n_jobs=-1).fit(*self.train)

    def features(self, rows):
        """Return the training rows' mixed descriptors, or for more rows 20 of them, repeated."""
        values = self.mixer("norm_cont").fit_transform(self.train[0])
        return values if rows == len(values) else np.resize(values[:, :20], (rows, 20))

    def classes(self):
        return (self.y > self.y.median()).map({True: "high", False: "low"})

    def blends(self, compounds, components=3):
        """Return as many rows of blends of these compounds."""
        smiles = compounds.split()
        drawn = draw_blends(self.shape.rows, len(smiles), components, np.random.default_rng(0))
        return as_table(smiles, *drawn)

    def file(self, name, rows=None):
        return written(name, lambda: self.X.assign(value=self.y)[:rows])

    def saved(self):
        if not MODEL_FILE.exists():
            MODEL_FILE.parent.mkdir(exist_ok=True)
            skmix.save_model(self.domain(self.auto()), MODEL_FILE)
        return str(MODEL_FILE)

    def model(self):
        return skmix.load_model(self.saved())

    def fit_command(self, *options):
        return ["fit", self.file("train.csv", len(self.train[1])), "--target", "value", *options]


def written(name, table):
    if not Path(name).exists():
        table().to_csv(name, index=False)
    return name


def fit_and_apply(case, estimator, method="predict", X=None, y=None):
    """Time both. Where only the first rows are for training, time only the method."""
    X, y = case.X if X is None else X, case.y if y is None else y
    if rows := case.shape.training_rows:
        return partial(getattr(estimator.fit(X[:rows], y[:rows]), method), X)
    return lambda: getattr(estimator.fit(X, y), method)(X)


def descriptors(case):
    smiles = case.X["smiles_1"] if case.shape.training_rows else case.pure.index
    return partial(skmix.CompoundDescriptors().fit_transform, smiles)


def selection(selector):
    return lambda c: fit_and_apply(c, selector(), "transform", c.features(c.shape.rows))


def split(splitter):
    return lambda c: lambda: list(splitter().split(c.X))


def fire(regressor, compounds, method):
    """The handbooks are read beforehand, in `fit`."""

    def step(case):
        X = case.blends(compounds)
        return partial(getattr(regressor().fit(X[:400]), method), X)

    return step


def fire_command(name, compounds):
    def step(case):
        blends = written(f"{name}.csv", lambda: case.blends(compounds))
        return [name, blends, "--out", f"{name}_results.csv"]

    return step


def several_targets(case):
    table = case.X.assign(value=case.y, log=np.log(case.y)[::2], level=case.classes())
    targets = ["--target", "value", "--target", "log", "--target", "level"]
    return ["fit", written("targets.csv", lambda: table), *targets, "--out", "targets"]


def y_randomization(n_jobs):
    """Time the papers' 100 runs on the flash points, with six simplexes."""

    def step(_):
        X, y = skmix.datasets.load_flash_point(return_X_y=True)
        model = skmix.GAMLRRegressor(skmix.SimplexTransformer(), n_features_to_select=6)
        return partial(skmix.y_randomization, model, X, y, random_state=0, n_jobs=n_jobs)

    return step


def suggestions(case):
    candidates = case.X.assign(x_1=case.X["x_2"], x_2=case.X["x_1"])
    return partial(skmix.suggest_experiments, case.model(), candidates, "maximize", n=8)


def command(*words):
    return lambda _: words


def steps(shapes, by_name):
    return {name: (step, shapes) for name, step in by_name.items()}


ONCE = "seconds"  # the column of the steps that bring their own input
LARGE = [name for name, shape in SHAPES.items() if shape.training_rows]
SMALL = [name for name in SHAPES if name not in LARGE]
FIRE = {
    skmix.FlashPointRegressor: SOLVENTS,
    skmix.AutoIgnitionRegressor: SOLVENTS,
    skmix.FlammabilityLimitRegressor: GASES,
}
FLASH_POINTS = ["fit", skmix.datasets.load_flash_point().path, "--target", "flash_point_K"]

# A step takes the case, does its untimed preparation, and returns a call or a command to time.
# It runs on the shapes that tell something about it. `skmix fit` saves the model for later steps.
STEPS = (
    steps(
        SHAPES,
        {
            "`read_mixtures`": lambda c: partial(skmix.read_mixtures, c.file("all.csv"), "value"),
            "`CompoundDescriptors`": descriptors,
            "`MixingRuleTransformer`": lambda c: partial(c.mixer().fit_transform, c.X),
            "`MixingRuleTransformer`, a pair rule": lambda c: partial(
                c.mixer("fmol_diff").fit_transform, c.X
            ),
            "`SimplexTransformer`": lambda c: partial(
                skmix.SimplexTransformer(sparse_output=True).fit_transform, c.X
            ),
            "`RedundancyFilter`": selection(skmix.RedundancyFilter),
            "`GeneticSelector`": selection(partial(skmix.GeneticSelector, random_state=0)),
            "`PointsOut`": split(skmix.PointsOut),
            "`MixturesOut`": split(skmix.MixturesOut),
            "`CompoundsOut`": split(skmix.CompoundsOut),
            "`mixture_train_test_split`": lambda c: partial(
                skmix.mixture_train_test_split, c.X, c.y
            ),
            "`GAMLRRegressor`": lambda c: fit_and_apply(c, c.gamlr()),
            "`MixtureRegressor`": lambda c: fit_and_apply(c, c.auto()),
            "`MixtureClassifier`": lambda c: fit_and_apply(
                c, c.classifier(), "predict_proba", y=c.classes()
            ),
            "`BlendingRuleRegressor`": lambda c: fit_and_apply(c, c.rule()),
            "`DeviationRegressor`": lambda c: fit_and_apply(
                c, skmix.DeviationRegressor(c.gamlr(), c.rule())
            ),
        },
    )
    | steps(
        LARGE,
        {
            "`numpy.ones` of 200 columns, for comparison": lambda c: partial(
                np.ones, (len(c.X), 200)
            ),
            "`PanLFLRegressor`": lambda c: partial(
                skmix.PanLFLRegressor().predict, c.blends("C CCC C=C", 2)
            ),
            **{f"`{cls.__name__}`": fire(cls, FIRE[cls], "predict") for cls in FIRE},
            "`assess`, GA-MLR": lambda c: partial(c.domain(c.gamlr()).assess, c.X),
        },
    )
    | steps(["100k rows"], {f"`{c.__name__}.assess`": fire(c, FIRE[c], "assess") for c in FIRE})
    | steps(SMALL, {"`skmix fit`": lambda c: c.fit_command("--out", "fit")})
    | steps(
        ["paper", "paper ×10", "5,000 columns"],
        {
            "`skmix fit --rule norm_cont`": lambda c: c.fit_command(
                "--rule", "norm_cont", "--permutations", "10"
            )
        },
    )
    | steps(SHAPES, {"`assess`, default model": lambda c: partial(c.model().assess, c.X)})
    | steps(
        SMALL,
        {
            "`load_model`": lambda c: partial(skmix.load_model, c.saved()),
            "`explain`, 20 rows": lambda c: partial(skmix.explain, c.model(), c.X[:20]),
            "`skmix predict`, ten rows": lambda c: ["predict", c.saved(), c.file("ten.csv", 10)],
        },
    )
    | steps(["paper", "paper ×10", "100k rows"], {"`suggest_experiments`": suggestions})
    | steps(
        LARGE,
        {
            "`skmix read`": lambda c: ["read", c.file("all.csv")],
            "`skmix predict`": lambda c: ["predict", c.saved(), c.file("all.csv")],
        },
    )
    | steps(
        ["paper", "100k rows"],
        {
            "`skmix flash FILE`": fire_command("flash", SOLVENTS),
            "`skmix ait FILE`": fire_command("ait", SOLVENTS),
            "`skmix lfl FILE`": fire_command("lfl", GASES),
        },
    )
    | steps(
        [ONCE],
        {
            "`skmix --help`": command("--help"),
            "`skmix flash`, one blend": command("flash", "ethanol=30", "water=70", "--basis=mass"),
            "`skmix ait`, one blend": command("ait", "ethanol=30", "toluene=70", "--basis=mass"),
            "`skmix lfl`, one gas": command("lfl", "methane=55", "hydrogen=15", "nitrogen=30"),
            "`skmix demo`": command("demo"),
            "`skmix design`, ten compounds": lambda c: ["design", c.saved(), "--maximize"],
            "`skmix fit`, three targets of 180 rows": several_targets,
            "`skmix fit --protocol shen`, 366 flash points": command(
                *FLASH_POINTS, "--protocol", "shen"
            ),
            **{
                f"100 Y-randomisations of GA-MLR, `n_jobs={n_jobs}`": y_randomization(n_jobs)
                for n_jobs in (1, 2)
            },
        },
    )
)


def studies(folder):
    """Return the steps that study the lower flammability limits in a folder of data sets."""
    gases = folder.resolve() / "lfl_hydrocarbons"
    fit = ["fit", gases / "data.csv", "--target", "lfl_vol_pct"]
    return steps(
        [ONCE], {"`skmix fit --protocol pan`, 191 limits": command(*fit, "--protocol", "pan")}
    )
