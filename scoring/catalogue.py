"""Every kind of model that a user can name, with its parameters. Importing this loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Parameter:
    """A number that shapes a model. Tuning tries the values of `grid`; an integer `default` means whole."""

    name: str
    label: str
    default: float
    least: float
    most: float
    grid: tuple[float, ...] = ()


@dataclass(frozen=True)
class ModelKind:
    """
    Attributes:
        learner: `module.Class` in `scoring.learners`. It takes the parameters as keywords.
        reads_blanks: It copes with blanks and long tails, so by default figures reach it as they are.
        exact: Its reasons are exact; otherwise they are sampled.
        boosts: It adds trees round by round, and so can stop early.
        weighs: Class weights change how it orders the rows.
        shortcut: How it avoids work that grows with the square of the rows.
        regressor: Its counterpart for a numeric outcome.
    """

    name: str
    label: str
    help: str
    learner: str = ""
    parameters: tuple[Parameter, ...] = ()
    reads_blanks: bool = False
    exact: bool = True
    boosts: bool = False
    weighs: bool = True
    shortcut: str = ""
    regressor: str = ""


NEIGHBOUR_ROWS = 2000
LANDMARKS = 200
_KERNEL_SHORTCUT = f"Rows are compared with a sample of at most {LANDMARKS} training rows, not with all."

# Exact reasons take work that doubles with each level, which is what limits the depth.
_DEPTH = Parameter("depth", "Depth of a tree", 5, 1, 8, (3, 5, 7))
_LEAF = Parameter("leaf", "Least rows in a leaf", 10, 1, 10_000, (3, 10, 40))
_TREES = Parameter("trees", "Trees", 100, 1, 500)
_ROUNDS = Parameter("rounds", "Rounds of boosting", 180, 1, 1000)
# Not tuned: with early stopping, a lower rate only trades more rounds for a little accuracy.
_RATE = Parameter("rate", "Learning rate", 0.05, 0.001, 1)
_RESTRAINT = Parameter("restraint", "Restraint: penalties, and fewer figures to split on", 1.0, 0, 1, (0, 1))
_STRENGTH = Parameter("strength", "Strength of the penalty", 3.0, 0.001, 1e6, (0.3, 3, 10, 30, 100, 1000))
_KERNEL = (
    replace(_STRENGTH, grid=(0.3, 3, 30)),
    Parameter("reach", "Reach of a row's influence", 2.0, 0.01, 100, (0.5, 2, 8)),
)

# fmt: off
MODELS: Mapping[str, ModelKind] = {kind.name: kind for kind in (
    ModelKind("auto", "Automatic", "Boosted trees blended with a smooth logistic model. Best for most data.",
              reads_blanks=True, regressor="auto"),
    ModelKind("logistic", "Logistic regression", "One weight for each figure, read as an odds ratio.",
              "logistic.Logistic", (_STRENGTH,)),
    ModelKind("lda", "Linear discriminant analysis", "The method behind Altman's Z-score.",
              "gaussian.Discriminant",
              (Parameter("shrinkage", "Shrinkage of correlations", 0.02, 0, 1, (0.001, 0.02, 0.1, 0.5)),),
              weighs=False),
    ModelKind("knn", "Nearest neighbours", "Asks what became of the most similar rows.",
              "neighbours.Neighbours",
              (Parameter("neighbours", "Neighbours", 50, 1, 500, (10, 25, 50, 150)),),
              exact=False, weighs=False,
              shortcut=f"Neighbours are sought in a sample of at most {NEIGHBOUR_ROWS:,} training rows."),
    ModelKind("naive_bayes", "Naive Bayes", "Adds up the evidence of each figure as if they were unrelated.",
              "gaussian.NaiveBayes",
              (Parameter("smoothing", "Smoothing of the spreads", 0.1, 1e-9, 100, (0.01, 0.1, 1, 10)),),
              weighs=False),
    ModelKind("tree", "Decision tree", "A few yes-or-no questions that can be drawn on one page.",
              "forests.Tree", (replace(_DEPTH, default=4, grid=(2, 3, 4, 6)), replace(_LEAF, default=20)),
              reads_blanks=True),
    ModelKind("bagging", "Bagged trees", "The average of trees that each saw a sample of the rows.",
              "forests.Bagging", (replace(_TREES, default=50), replace(_DEPTH, default=6), _LEAF),
              reads_blanks=True),
    ModelKind("random_forest", "Random forest", "Bagged trees that choose among a few figures at each step.",
              "forests.RandomForest", (_TREES, replace(_DEPTH, default=7), _LEAF), reads_blanks=True),
    ModelKind("adaboost", "AdaBoost", "Small trees in turn, each attending to the rows misjudged so far.",
              "trees.AdaBoost",
              (replace(_ROUNDS, default=150), replace(_DEPTH, default=2, grid=(1, 2, 3)),
               replace(_RATE, default=0.1)),
              reads_blanks=True, boosts=True),
    ModelKind("xgboost", "Boosted trees (XGBoost)", "Trees in turn, each correcting those before it.",
              "trees.Boosting", (_ROUNDS, _DEPTH, _RATE, _RESTRAINT),
              reads_blanks=True, boosts=True, regressor="boosted"),
    ModelKind("linear_svm", "Linear support-vector machine", "The flat boundary with the widest clearance.",
              "vectors.LinearVectors", (replace(_STRENGTH, default=30.0),)),
    ModelKind("rbf_svm", "Support-vector machine with a radial kernel", "A boundary that may curve.",
              "vectors.RadialVectors", _KERNEL, exact=False, shortcut=_KERNEL_SHORTCUT, regressor="svr"),
    ModelKind("neural_net", "Neural network", "One hidden layer that learns combinations of figures.",
              "network.NeuralNetwork",
              (Parameter("units", "Hidden units", 32, 1, 512, (8, 32)),
               replace(_STRENGTH, default=10.0, grid=(1, 10, 100))),
              exact=False),
)}

#: For the size of a loss, and for a numeric outcome.
REGRESSORS: Mapping[str, ModelKind] = {kind.name: kind for kind in (
    ModelKind("auto", "Automatic", "A smooth curve for each figure; for a numeric outcome, boosted and "
              "linear regression averaged.", reads_blanks=True),
    ModelKind("linear", "Linear regression", "One weight for each figure.", "linear.LeastSquares",
              (_STRENGTH,)),
    ModelKind("svr", "Support-vector regression", "A smooth surface that ignores small errors.",
              "vectors.RadialVectors", (replace(_KERNEL[0], default=1.0), _KERNEL[1]),
              exact=False, shortcut=_KERNEL_SHORTCUT),
    ModelKind("boosted", "Boosted regression", "Trees in turn, each correcting those before it.",
              "trees.Boosting",
              (_ROUNDS, replace(_DEPTH, default=4), _RATE, replace(_RESTRAINT, default=0.5)),
              reads_blanks=True, boosts=True),
)}
# fmt: on
