"""The files in pickles/ were written by each version of each format, and must load for ever."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import lanewise

FOLDER = Path(__file__).with_name("pickles")
ROWS = np.array([[0.0, 0], [0, 2], [0, 1], [9, 9], [9, 7]])


def test_a_stored_kmeans_predicts():
    model = pickle.loads((FOLDER / "kmeans-1.pickle").read_bytes())
    assert model.predict([[8, 8], [1, 1]]).tolist() == [1, 0]
    assert model.transform([[0, 4]])[0, 0] == pytest.approx(3)
    assert model.fit(ROWS).inertia_ == 4


def test_a_stored_map_has_its_parts(tmp_path):
    found = pickle.loads((FOLDER / "map-1.pickle").read_bytes())
    assert (found.clusters.tolist(), found.rules[1].cluster, found.positions.shape) == (
        [0, 0, 0, 1, 1],
        1,
        (5, 2),
    )
    assert vars(found).keys() == vars(lanewise.map(ROWS)).keys()
    assert found.rules[1].text in repr(found)
    found.save(tmp_path / "map.html")
    assert (tmp_path / "map.html").read_text() == found.html
    found.save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def significance(_rows=None):
    return lanewise.significance("MKVLAAGIVGLWCHDEFNPQRSTY" * 3, "MKVLSAGLVGWCHEEFNPKRSY" * 3, shuffles=200)


def test_a_stored_significance_has_its_fields():
    found = pickle.loads((FOLDER / "significance-1.pickle").read_bytes())
    assert vars(found).keys() == vars(significance()).keys()
    assert (found.score, found.cigar) == (significance().score, significance().cigar)
    assert len(found.shuffled_scores) == found.shuffles == 200


def net(_rows=None):
    return lanewise.nets.run("a << Add(1, 2); a;", stats=True)


def test_a_stored_net_result_has_its_fields():
    found = pickle.loads((FOLDER / "net-1.pickle").read_bytes())
    assert vars(found).keys() == vars(net()).keys()
    assert (found.output, found.interactions, found.parallelism) == ("3\n", 2, [1, 1])


def spins(_rows=None):
    scene = {"model": "ising", "size": 4, "temperature": 0.1, "steps": 2, "every": 1}
    return lanewise.sim.run(scene | {"start": {"generator": "up"}})


def test_a_stored_simulation_result_has_its_fields():
    found = pickle.loads((FOLDER / "sim-1.pickle").read_bytes())
    assert vars(found).keys() == vars(spins()).keys()
    assert (found.particles, found.observables["energy"].tolist()) == (16, [-2, -2, -2])


def test_a_stored_butterfly_has_its_matrix_and_its_fit():
    layer = pickle.loads((FOLDER / "butterfly-1.pickle").read_bytes())
    assert layer.toarray() == pytest.approx(ROWS)
    assert layer.relative_error < 1e-15 and "Keep the matrix" in layer.notes[0]


@pytest.mark.parametrize(
    "make", [lanewise.KMeans(2).fit, lanewise.map, significance, net, spins, lanewise.Butterfly.fit]
)
def test_a_newer_format_is_refused(make):
    stored = pickle.dumps(make(ROWS), protocol=0)
    assert b"lanewise._" not in stored
    before, key, after = stored.partition(b"_lanewise_state_version")
    with pytest.raises(ValueError, match=r"format 99.*upgrade lanewise"):
        pickle.loads(before + key + re.sub(rb"\nI\d+\n", b"\nI99\n", after, count=1))
