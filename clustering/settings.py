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
    """Whether the groups are in the data or merely cut out of it."""

    DISTINCT = "distinct"
    PARTLY = "partly"
    CONTINUOUS = "continuous"
    NONE = "none"

    @property
    def sentence(self) -> str:
        return {
            Structure.DISTINCT: "The groups are real: few entities lie between them.",
            Structure.PARTLY: "Some groups stand apart, and others shade into each other.",
            Structure.CONTINUOUS: (
                "The data has no real groups: entities shade into each other. "
                "These groups are slices of similar entities, useful for comparison, with no sharp borders."
            ),
            Structure.NONE: (
                "The data has no real groups, so all entities are each other's peers. "
                "Set the number of groups to divide them anyway."
            ),
        }[self]


@dataclass(frozen=True)
class Settings:
    """`k` None lets the gap statistic choose. No `columns` means the key ratios, or else every column."""

    method: ClusterMethod = ClusterMethod.KMEANS
    k: int | None = None
    columns: tuple[str, ...] = ()
    seed: int = 0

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
