"""tree fit, predict and show."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

GARDEN = "examples/garden.csv"
MODEL = "examples/garden-tree.json"
SVG = "{http://www.w3.org/2000/svg}"


def select(table, condition):
    name, test, also_missing = re.fullmatch(r"(\w+) (.*?)(, or is missing)?", condition).groups()
    cells = table[name]
    if test.endswith("missing"):
        return cells.isna() != ("not" in test)
    if test[0] in "<>":
        chosen = (cells <= float(test.split()[1])) == (test[0] == "<")
    else:
        word, listed = re.fullmatch(r"is (not |none of |one of |)\[?(.*?)\]?", test).groups()
        chosen = cells.isin(listed.split(", ")) != word.startswith("no")
    return chosen.where(cells.notna(), bool(also_missing))


def test_the_printed_rules_select_exactly_the_models_rows(lanewise):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "tiny": random.integers(1, 9, 300) / 1000,
            "real": random.normal(size=300),
            "kind": random.choice(list("pqrst"), 300),
        }
    )
    table = table.mask(random.random(table.shape) < 0.15).assign(y=random.choice(list("abc"), 300))
    table.to_csv("t.csv", index=False)
    report = lanewise.json("tree", "fit", "t.csv", "--label", "y", "--min-leaf", 3)
    lanewise("tree", "predict", "model.json", "t.csv")
    predicted, path, covered = pd.read_csv("predictions.csv")["prediction"], [], 0
    lines = lanewise("tree", "show", "model.json").stdout.splitlines()
    for line in lines:
        bars, condition, answer, rows = re.fullmatch(r"([| ]*)(.*?)(?:: (\w) \((\d+) rows.*)?", line).groups()
        path[len(bars) // 4 :] = [select(table, condition)]
        if answer:
            assert predicted[np.all(path, axis=0)].tolist() == [answer] * int(rows)
            covered += int(rows)
    assert (covered, len(lines)) == (300, report["nodes"] - 1)


def test_merging_leaves_changes_no_prediction(lanewise):
    pd.DataFrame(np.random.default_rng(0).integers(0, 3, (300, 4)), columns=[*"abcy"]).to_csv(
        "t.csv", index=False
    )
    nodes, predictions = [], []
    for options in ([], ["--merge-leaves"]):
        nodes.append(lanewise.json("tree", "fit", "t.csv", "--label", "y", *options)["nodes"])
        lanewise("tree", "predict", "model.json", "t.csv")
        predictions.append(Path("predictions.csv").read_text())
    assert nodes[1] < nodes[0]
    assert predictions[1] == predictions[0]


def test_a_model_of_format_1_predicts(lanewise, root):
    Path("t.csv").write_text("size,town\n1,Oslo\n1,Rome\n9,Rome\n,Rome\n")
    lanewise("tree", "predict", root / "tests/cli/models/tree-1.json", "t.csv", "--probabilities")
    assert (
        Path("predictions.csv").read_text()
        == "prediction,p_cold,p_warm\ncold,1,0\nwarm,0,1\ncold,0.75,0.25\nwarm,0,1\n"
    )


def test_columns_are_matched_by_name_in_any_order_case_or_dialect(lanewise):
    wanted = lanewise.json("tree", "predict", MODEL, GARDEN, "-o", "clean.csv")
    garden = pd.read_csv(GARDEN)
    assert wanted["accuracy"] == (pd.read_csv("clean.csv")["prediction"] == garden["kind"]).mean() > 0.9
    garden.iloc[:, ::-1].rename(columns=str.upper).assign(spare=1).to_csv(
        "t.csv", sep=";", decimal=",", index=False
    )
    assert lanewise.json("tree", "predict", MODEL, "t.csv")["accuracy"] == wanted["accuracy"]
    assert Path("predictions.csv").read_text() == Path("clean.csv").read_text()
    garden.drop(columns="kind")[:1].to_csv("one.csv", index=False)
    assert "accuracy" not in lanewise.json("tree", "predict", MODEL, "one.csv")
    assert Path("clean.csv").read_text().startswith(Path("predictions.csv").read_text())


def test_files_with_no_header_are_matched_by_order(lanewise):
    Path("train.csv").write_text("-1,0.5,7\n1,0.7,7\n-1,0.4,8\n")
    Path("new.csv").write_text("0.1,7.5\n0.9,7.5\n")
    lanewise("tree", "fit", "train.csv", "--label", "column_1")
    assert lanewise.json("tree", "predict", "model.json", "train.csv")["accuracy"] == 1
    assert "by their order" in lanewise("tree", "predict", "model.json", "new.csv").stderr
    assert Path("predictions.csv").read_text() == "prediction\n-1\n1\n"


def test_a_file_with_no_header_may_lack_the_label_when_a_column_was_left_out(lanewise):
    rows = np.random.default_rng(0).random((40, 4)).round(3)
    rows[:, 0] = rows[:, 2] > 0.5
    for name, columns in {"train": rows, "new": rows[:, 1:], "short": rows[:, 2:3]}.items():
        np.savetxt(f"{name}.csv", columns, delimiter=",")
    lanewise("tree", "fit", "train.csv", "--label", "column_1", "--ignore", "column_4")
    assert "accuracy" not in lanewise.json("tree", "predict", "model.json", "new.csv", "-o", "out.npy")
    assert np.load("out.npy").tolist() == rows[:, 0].tolist()
    assert "training file's 4" in lanewise("tree", "predict", "model.json", "short.csv", status=2).stderr


def test_signs_are_labels_and_kept_text_is_a_category(lanewise):
    Path("t.csv").write_text("town,y\nOslo,-\nRome,+\nBern,-\nNice,+\n")
    lanewise("tree", "fit", "t.csv", "--label", "y", "--keep", "town")
    lanewise("tree", "predict", "model.json", "t.csv")
    assert Path("predictions.csv").read_text().split() == ["prediction", "'-", "'+", "'-", "'+"]


def test_amounts_and_weights_give_scikit_learns_tree(lanewise):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.random((400, 4)), columns=["a", "b", "w", "price"])
    table.to_csv("t.csv", index=False)
    done = lanewise(
        "tree", "fit", "t.csv", "--label", "price", "--weights", "w", "--max-depth", 3, "--min-leaf", 9
    )
    assert "as amounts" in done.stderr
    report = lanewise.json("tree", "predict", "model.json", "t.csv", "-o", "out.npy")
    theirs = DecisionTreeRegressor(max_depth=3, min_samples_leaf=9).fit(
        table[["a", "b"]], table["price"], table["w"]
    )
    assert np.load("out.npy") == pytest.approx(theirs.predict(table[["a", "b"]]))
    assert report["r2"] == pytest.approx(r2_score(table["price"], np.load("out.npy")))


def test_users_text_stays_text(lanewise):
    Path("t.csv").write_text("<b>&\x01,y\n" + "</svg>,=1+1\n<script>,é\n" * 2 + "<script>,\n")
    assert "1 row(s) that have no label" in lanewise("tree", "fit", "t.csv", "--label", "y").stderr
    lanewise("tree", "show", "model.json", "-o", "tree.svg")
    texts = [text.text for text in ElementTree.parse("tree.svg").iter(f"{SVG}text")]
    assert texts[2:4] == ["<b>&  is </svg>", "=1+1 (2 rows, 100%)"]
    lanewise("tree", "predict", "model.json", "t.csv")
    assert Path("predictions.csv").read_text().splitlines()[1:3] == ["'=1+1", "é"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(version=2), "version 2, and this lanewise reads up to 1"),
        (lambda m: m.pop("format"), "its format is not"),
        (lambda m: m["nodes"][0].update(right=1), "it is not where"),
        (lambda m: m["nodes"][0].update(column=99), "node 0: 'column' must be"),
        (lambda m: m["nodes"][2].pop("values"), "node 2: key 'values' not found"),
        (lambda m: m["nodes"].pop(), "should follow"),
    ],
)
def test_a_damaged_or_newer_model_is_named(lanewise, damage, message):
    model = json.loads(Path(MODEL).read_text())
    damage(model)
    Path("bad.json").write_text(json.dumps(model))
    assert re.search(
        f"bad.json: .*{message}", lanewise("tree", "predict", "bad.json", GARDEN, status=2).stderr
    )
    assert not Path("predictions.csv").exists()


def test_bad_input_is_named(lanewise):
    Path("cut.json").write_text(Path(MODEL).read_text()[:500])
    Path("deep.json").write_text("[" * 300_000 + "]" * 300_000)
    Path("t.csv").write_text("x,y\n1,a\n2,b\n")
    Path("word.csv").write_text("x\n1\nten\n")
    Path("inf.csv").write_text("x\n1\ninf\n")
    lanewise("tree", "fit", "t.csv", "--label", "y")
    for arguments, message in [
        (["show", "cut.json"], "line"),
        (["show", "deep.json"], "its format is not"),
        (["fit", "t.csv"], "--label"),
        (["fit", "t.csv", "--label", "y", "--criterion", "squared-error"], "'y' holds text"),
        (["predict", "model.json", GARDEN], "the model names 'x'"),
        (["predict", "model.json", "word.csv"], "data row 2 has 'ten'"),
        (["predict", "model.json", "inf.csv"], "row 2 of column 'x' is infinite"),
        ([], "lanewise tree fit"),
    ]:
        assert message in lanewise("tree", *arguments, status=2).stderr
