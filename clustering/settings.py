"""What the user may choose. It imports nothing heavy, so that forms and argument parsers can use it."""

from dataclasses import dataclass
from enum import StrEnum

from scoring.errors import DataError

# The group number of the rows that DBSCAN leaves out. Real groups count from 1.
NOISE = 0
LARGEST_K = 100
FEWEST_ROWS = 10
# The longest that a list of entities that do not fit may be.
LISTED = 2_000


class ClusterMethod(StrEnum):
    KMEANS = "kmeans"
    HIERARCHICAL = "hierarchical"
    DBSCAN = "dbscan"
    SOM = "som"


class MapProjection(StrEnum):
    PCA = "pca"
    TSNE = "tsne"
    UMAP = "umap"


class Structure(StrEnum):
    """Whether the groups that were formed stand apart. It says nothing of other ways to divide the data."""

    DISTINCT = "distinct"
    PARTLY = "partly"
    CONTINUOUS = "continuous"
    NONE = "none"

    @property
    def sentence(self) -> str:
        return {
            Structure.DISTINCT: "The groups stand apart: few entities lie between them.",
            Structure.PARTLY: "Some groups stand apart, and others shade into each other.",
            Structure.CONTINUOUS: (
                "These groups shade into each other, with no sharp borders. "
                "Each holds similar entities, which is what a comparison needs."
            ),
            Structure.NONE: "There is one group.",
        }[self]


@dataclass(frozen=True)
class Settings:
    """`k` None lets the gap statistic choose. No `columns` means the key ratios, or else every column."""

    method: ClusterMethod = ClusterMethod.KMEANS
    k: int | None = None
    columns: tuple[str, ...] = ()
    seed: int = 0

    def verdict(self, structure: Structure, suggested_k: int) -> str:
        """The structure in words and, where these settings gave one group, why they did."""
        if structure != Structure.NONE:
            return structure.sentence
        if suggested_k > 1:
            why = "One group was asked for" if self.k == 1 else "These settings gave one group"
            return f"{why}. The figures suggest {suggested_k}."
        if self.k == 1:
            return "One group was asked for, so all entities are each other's peers."
        return "No clear groups were found. To divide the entities anyway, set the number of groups."

    def check(self, rows: int) -> None:
        """Raise `DataError` if so many rows cannot be grouped in this way."""
        if rows < FEWEST_ROWS:
            raise DataError(f"Peer groups need at least {FEWEST_ROWS} rows, and there are only {rows}.")
        if self.k is None:
            return
        if self.method == ClusterMethod.DBSCAN:
            raise DataError(
                "DBSCAN finds the number of groups by itself. Leave k out, or use another method."
            )
        if self.k > rows:
            raise DataError(f"{self.k:,} groups cannot be formed from {rows:,} rows. Ask for fewer groups.")
        if not 1 <= self.k <= LARGEST_K:
            raise DataError(f"The number of groups must be from 1 to {LARGEST_K}.")
