import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scoring.dataset import Dataset
from scoring.model import Model
from scoring.results.bands import Cutoffs
from scoring.settings import Method
from scoring.storage import archive, stored_classes

TESTS = Path(__file__).parents[2]
ITEMS = {
    "total_assets": "Assets",
    "total_liabilities": "Liabilities",
    "net_income": "Income",
    "operating_cash_flow": "Cash flow",
}


@dataclass(frozen=True)
class Limits:
    high: float
    medium: float


def test_what_is_stored_comes_back():
    value = {1: (Method.CONCERN, Cutoffs(0.9, 0.5)), "class": [b"\0", None, 1.5]}
    assert archive.load(archive.dump(value)) == value
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    assert np.array_equal(archive.load(archive.dump(array)), array)


@pytest.mark.parametrize(
    "name", ["pathlib:Path", "scoring.storage.archive:dump", "scoring.storage.archive:Enum", "scoring.gone:X"]
)
def test_only_the_packages_own_dataclasses_are_built(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(
            "model.json", json.dumps({"format": archive.FORMAT, "value": {"class": name, "fields": {}}})
        )
    with pytest.raises(archive.UnreadableModel):
        archive.load(buffer.getvalue())


def test_damage_is_reported_as_a_sentence():
    content = archive.dump(np.arange(1000))
    for damaged in (content[:-30], content[:45] + bytes(20) + content[65:]):
        with pytest.raises(archive.UnreadableModel, match="Train it again"):
            archive.load(damaged)


def test_every_tag_leads_to_its_class_and_back():
    for tag in stored_classes.PLACES:
        assert stored_classes.tag_of(stored_classes.class_of(tag)) == tag


def test_a_class_without_a_tag_is_not_stored():
    with pytest.raises(TypeError, match="until it has a tag"):
        archive.dump(Limits(0.9, 0.5))


def test_a_class_that_moves_and_is_renamed_keeps_its_stored_values(monkeypatch):
    content = archive.dump(Cutoffs(0.9, 0.5))
    monkeypatch.setitem(stored_classes.PLACES, "Cutoffs", f"{__name__}:Limits")
    assert archive.load(content) == Limits(0.9, 0.5)


@pytest.mark.parametrize("path", sorted(TESTS.glob("scoring/saved_models/*.zip")), ids=lambda path: path.stem)
def test_every_kind_of_model_that_a_release_saved_gives_the_scores_that_it_gave(path):
    """Each file holds generated rows, a small model of every kind from that release, and their scores."""
    with zipfile.ZipFile(path) as saved:
        rows = pd.read_parquet(io.BytesIO(saved.read("rows.parquet")))
        keys, ends = rows.pop("key"), rows.pop("end")
        dataset = Dataset(keys, rows, ends, pd.Series(12, rows.index), items=ITEMS)
        for name, scores in json.loads(saved.read("scores.json")).items():
            model = Model.from_bytes(saved.read(f"{name}.model"))
            assert model.score(dataset).score == pytest.approx(scores, abs=1e-6), name
            assert model.explain(dataset, [2])[0].score == pytest.approx(scores[2], abs=1e-6), name


@pytest.mark.parametrize("path", sorted(TESTS.glob("operations/backups/*.zip")), ids=lambda path: path.stem)
def test_the_models_in_a_releases_backup_open_as_they_are(path):
    with zipfile.ZipFile(path) as backup:
        models = [Model.from_bytes(backup.read(n)) for n in backup.namelist() if n.endswith("-model.zip")]
    assert {model.method for model in models} == set(Method)
