import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

_RANK = "import sys; from finaudit.cli import main; main(sys.argv[1:]); print('sklearn' in sys.modules)"


@pytest.mark.parametrize(("model", "loaded"), [("auto", "False"), ("logistic", "True")])
def test_rank_loads_scikit_learn_only_for_a_model_that_needs_it(tmp_path, model, loaded):
    debt = np.random.default_rng(0).normal(size=600)
    pd.DataFrame({"debt": debt.round(3), "failed": np.arange(600) % 5 == 0}).to_csv(
        tmp_path / "in.csv", index_label="firm"
    )
    options = ["rank", "in.csv", "--id", "firm", "--outcome", "failed", "--model", model, "--out", "out.csv"]
    done = subprocess.run(
        [sys.executable, "-c", _RANK, *options], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert (len(pd.read_csv(tmp_path / "out.csv")), done.stdout.split()[-1]) == (600, loaded)


def test_a_console_that_lacks_a_names_letters_gets_the_rest(tmp_path):
    (tmp_path / "in.csv").write_text("date,vendor,invoice,amount\n" + "2025-03-04,Zoë,7,50\n" * 2, "utf-8")
    command = [sys.executable, "-m", "finaudit", "ledger", "in.csv", "--out", "out.csv"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"Duplicate, Zo?" in subprocess.check_output(command, cwd=tmp_path, env=ascii_only)
    assert "Zoë" in (tmp_path / "out.csv").read_text("utf-8")
