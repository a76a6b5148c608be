import pickle
from pathlib import Path

import pytest

import lanewise

FIBONACCI = Path(__file__).resolve().parents[2] / "examples/nets/fibonacci.in"


def test_text_and_a_file_give_one_result():
    found = lanewise.nets.run(FIBONACCI, constants={"N": 25}, threads=2)
    assert (str(found), found.interactions, found.device, found.rounds) == ("75025\n", 485569, "cpu", None)
    assert found == lanewise.nets.run(FIBONACCI.read_text().replace("20", "25"), threads=1)


def test_statistics():
    found = lanewise.nets.run(FIBONACCI, stats=True)
    assert sum(found.parallelism) == found.interactions and len(found.parallelism) == found.rounds
    assert 20 < found.peak_nodes < 200


def test_an_error_keeps_the_output():
    with pytest.raises(lanewise.nets.NetError, match="line 2, column 4: division by zero") as caught:
        lanewise.nets.run("a~1; a;\nb~1/0;")
    assert pickle.loads(pickle.dumps(caught.value)).output == "1\n"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (str(FIBONACCI), {}, "pathlib.Path"),
        (None, {}, "a program's text"),
        ("", {"constants": {"n": 1}}, "capital"),
        ("", {"constants": {"N": 1.5}}, "N"),
        ("", {"max_memory": 100}, "max_memory"),
        ("f() >< (int n) => f()~n; f()~0;", {"max_interactions": 10}, "more than 10 interactions"),
    ],
)
def test_bad_input_is_a_value_error(source, options, message):
    with pytest.raises(ValueError, match=message):
        lanewise.nets.run(source, **options)
