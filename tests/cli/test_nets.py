"""`lanewise net`: programs, tools and messages."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
CASES = sorted((ROOT / "tests/nets/cases").glob("*.in"))
BENCHMARKS = sorted((ROOT / "bench/net_programs").glob("*.in"))
ENDLESS = "spin() >< (int n) => spin()~n; grow(r) >< (int n) => r~n:t, grow(t)~n; A >< B => A~B, A~B;"


def run(lanewise, text, *options, **settings):
    Path("a.in").write_bytes(text.encode())
    return lanewise("net", "run", "a.in", *options, **settings)


@pytest.mark.parametrize("program", CASES + BENCHMARKS, ids=lambda path: path.stem)
def test_a_program_prints_the_same_on_any_threads(lanewise, program):
    reports = [lanewise.json("net", "run", program, "--threads", threads) for threads in (1, 2, 16)]
    assert {(r["output"], r["interactions"]) for r in reports} == {
        (program.with_suffix(".out").read_text(), reports[0]["interactions"])
    }


@pytest.mark.parametrize("program", CASES, ids=lambda path: path.stem)
def test_a_case_prints_the_same_on_opencl(lanewise, program):
    on_cpu, on_device = (lanewise.json("net", "run", program, "--device", name) for name in ("cpu", "opencl"))
    assert [on_device[key] for key in ("device", "output", "interactions")] == [
        "opencl:0",
        on_cpu["output"],
        on_cpu["interactions"],
    ]


def test_the_threads_are_free_of_races():
    # ThreadSanitizer cannot start with as much address randomisation as newer kernels have.
    command = [
        "setarch",
        "--addr-no-randomize",
        ROOT / "build/release/tests/thread_sanitizer/lanewise_race_tests",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout.count("[       OK ]")) == (0, "", 3), done.stdout
    planted = ["--gtest_filter=*Planted", "--gtest_also_run_disabled_tests"]
    assert "data race" in subprocess.run(command + planted, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("text", "output"),
    [
        # What Inpla gets wrong, or has no room for.
        ("const LEN=3; a~2*LEN; a;", "6"),
        ("const BIG=-5000000000; a~[3000000000, BIG, 7/-2]; a;", "[3000000000,-5000000000,-3]"),
        ("f(r) >< (int a) | not (a>3) => r~!0 | _ => r~No; f(x)~0; x;", "1"),
        ("(int n) >< f(r) => r~n; x >< g(r) => r~W(x); f(a)~1, g(b)~K; a b;", "1 W(K)"),
        ("f(r, int k) >< (int n) => r~k+n; y~1; f(r, y)~2; r;", "3"),
        ("drop(a) >< K => Eraser~a; << drop(z, K); z;", "Eraser"),
        ("a~F(1,2,3,4,5,6,(1,2,3,4,5,6)); a", "F(1,2,3,4,5,6,(1,2,3,4,5,6))"),
        ("f(r, int k) >< (int n) => r~k-n; %f~((a, 5), 1); a;", "4"),
        ("Map(r) >< K => r~Mine; Map(a)~K; a;", "Mine"),
        # Its other spellings.
        ("f(r) >< (int n) => let a=n+1; b=a*a; in r~b end; f(x)~2; x;", "9"),
        ("f(r) >< (int n) => {a=n+1; b=a*a} r~b; f(x)~2; x;", "9"),
        ("f(r) >< (int n) => r~b where n=n+1 b=n*n; f(x)~2; x;", "9"),
        ("a~(2==2&&2, 1||0&&0, !1<0); a;", "(0,0,1)"),
        (
            "a~[1,y|z], b~1:2:K, c~F(u,u,v), d~G(v), x~w; a b c d x w;",
            "[1,y,z... [1,2:K F(<a1>,<a1>,<b1>) G(<b1>) w <EMPTY>",
        ),
        ("r << Merger(a, b); b~1:c; r; a~[2]; c~[3]; r;", "[1,<a1>...\n[1,2,3]"),
        (
            "a~Box(h), b~[1|t]; free h; memstat; free a b; h t; a~1; a;",
            "2 agents and 4 names in use\n<NON-DEFINED> <NON-DEFINED>\n1",
        ),
        ("\ufeffa~1;\r\n// é\ra\u00a0;\r\nexit; what follows is not read $", "1"),
        ("1~2, a~K; a;", "K"),
    ],
)
def test_the_language(lanewise, text, output):
    assert run(lanewise, text).stdout == output + "\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a~F(1,;", "column 7: expected a term, not ';'"),
        ("a~F(1\nb~K;", "line 3, column 1: expected ',' or ')', not 'b'"),
        ("a~K b~K;", "column 5: expected ',' or ';', not 'b'"),
        ("a~1.5;", "column 4: expected ',' or ';', not '.'"),
        ("a~F(end);", "not the keyword 'end'"),
        ("/* a", "this comment never ends"),
        ("a~4611686018427387904;", "too large; integers have 63 bits"),
        ("f(r) >< (int n) | n>0 => r~1;", "expected '|' and a last arm"),
        ("f(r) >< S(Z) => r~1;", "column 11: a pattern takes only names"),
        ("f(r) >< 0 => r~1;", "write 'int n', and test n in a guard"),
        ("f(r) >< S(r) => r~1;", "column 11: 'r' stands twice"),
        ("f(r) >< S(x) => r~1;", "'x' of the pattern is not used here"),
        ("f(r) >< S(x) => r~P(x, x);", "column 24: 'x' is used a third time"),
        ("f(r) >< Z => r~S(t);", "column 18: 't' is used only once"),
        ("f(r) >< S(x) => r~x+1;", "column 19: 'x' is no integer here"),
        ("x~F(x);", "column 5: 'x' is used a third time, counting an earlier statement"),
        ("a~F(1), b~F(1, 2);", "column 11: F has 2 ports here, but 1 at a.in, line 2, column 3"),
        ("a~N+1;", "N is no constant"),
        ("a~%g;", "% needs an agent with ports that is known already"),
        ('use "a.in";', "this file uses itself"),
        pytest.param("a~F(" + "1," * 255 + "1);", "256 ports, and the limit is 255", id="ports"),
        pytest.param("a~" + "1+" * 100_000 + "1;", "more than 500 operations deep", id="sum"),
        pytest.param("f(r) >< K => " + "if 1 then " * 100_000, "guards nest more than 500 deep", id="guards"),
        pytest.param("f(r) >< K => r~[" + "1," * 100_000 + "1];", "more than 100000 terms", id="rule"),
    ],
)
def test_a_faulty_program_is_refused_before_it_runs(lanewise, text, message):
    done = run(lanewise, "x~1; x;\n" + text, status=2)
    assert message in done.stderr and done.stdout == ""
    assert lanewise("net", "check", "a.in", status=2).stderr == done.stderr


def test_an_error_shows_its_line(lanewise):
    assert run(lanewise, "// one\r\n\t/* é */ a~F(1 2); // two\r\n", status=2).stderr == (
        "lanewise: a.in, line 2, column 16: expected ',' or ')', not '2'\n"
        "   /* é */ a~F(1 2); // two\n"
        "                 ^\n"
    )


def test_doubts_are_notes(lanewise):
    text = 'f(r) >< (int a) | a==1 && a==2 => r~1 | (a==1) && (a==2) => r~2 | _ => r~3; use "none.in"; 1~2;'
    notes = re.findall(r"^note: (.*)", run(lanewise, text).stderr, re.M)
    assert len(notes) == 3 and "column 24: && binds more tightly than ==" in notes[0]
    assert "no such file" in notes[1] and "integers 1 and 2 met" in notes[2]


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        ("spin()~0;", ["--max-interactions", 10**7], "more than 10000000 interactions"),
        ("grow(r)~0;", ["--max-memory", "20MB"], "more than 20 MiB"),
        ("A~B;", ["--max-memory", "0.5G"], "more than 512 MiB"),
        ("spin()~K;", [], "K and spin meet, but have no rule"),
        ("prnat x;", [], "no unary number"),
    ],
)
def test_a_run_that_fails_keeps_its_output(lanewise, net, options, message):
    done = run(lanewise, f"{ENDLESS} x~1; x; {net} x;", *options, status=2)
    assert done.stdout == "1\n" and message in done.stderr
    report = json.loads(lanewise("net", "run", "a.in", *options, "--json", status=2).stdout)
    assert report["output"] == "1\n" and message in report["error"] and "read" in report["stages"]


def test_a_constant_that_the_program_lacks_gets_a_note(lanewise):
    done = run(lanewise, "const A=1; x~B; x;", "-d", "A=2", "-d", "B=3", "-d", "C=4")
    assert (done.stdout, done.stderr) == (
        "3\n",
        "note: The program has no constant C, so setting it changes nothing.\n",
    )


def test_a_million_items_and_a_million_levels(lanewise):
    items, deep = ",".join(map(str, range(10**6))), "S(" * 10**6 + "Z" + ")" * 10**6
    text = f"a, b << Dup([{items}]); a; Eraser~b; c, d << Dup({deep}); c; prnat d; free a c d;"
    text += f"e~{'(' * 10**6}1{')' * 10**6}; e;"
    assert run(lanewise, text, "--list-items", 10**6).stdout == f"[{items}]\n{deep}\n1000000\n1\n"


def test_a_long_rule_and_many_names(lanewise):
    items = ",".join(map(str, range(20_000)))
    count = "sum(r, int s) >< [] => r~s; sum(r, int s) >< (int x):t => sum(r, s+x)~t;"
    names = "".join(f"n{i}~K{i};" for i in range(1000))
    assert (
        run(lanewise, f"f(r) >< K => r~[{items}]; {count} f(l)~K, sum(s, 0)~l; {names} s n999;").stdout
        == "199990000 K999\n"
    )


def test_files_and_constants(lanewise):
    Path("folder").mkdir()
    Path("folder/rules.in").write_text("const N=1; const M=2; twice(r) >< (int n) => r~2*n;")
    Path("folder/main.in").write_text('use "rules.in"; twice(a)~N*M; a;')
    assert lanewise("net", "run", "folder/main.in", "-d", "N=-5").stdout == "-20\n"
    assert (
        lanewise("net", "check", "folder/main.in").stdout == "folder/main.in: no faults in 1 rule and 1 net\n"
    )
    assert lanewise("net", "run", "-", input=b"a~1; a;").stdout == "1\n"


def test_rand_follows_the_seed(lanewise):
    text = "roll(r) >< (int n) | n==0 => r~[] | _ => r~rand(6):t, roll(t)~(n-1); roll(a)~60000; a;"
    rolls = [
        json.loads(run(lanewise, text, "--list-items", 10**6, *more).stdout)
        for more in ([], ["--threads", 1], ["--seed", 1])
    ]
    assert rolls[0] == rolls[1] != rolls[2]
    assert all(9600 < rolls[0].count(face) < 10400 for face in range(6))


def test_rand_in_a_wide_net_does_not_depend_on_the_threads(lanewise):
    text = "t(r) >< (int n) | n==0 => r~rand(1000) | _ => t(a)~n-1, t(b)~n-1, Sub(r, a)~b; t(r)~20; r;"
    assert len({run(lanewise, text, "--threads", threads).stdout for threads in (1, 2, 16)}) == 1


def test_the_examples(lanewise):
    outputs = {path.stem: lanewise("net", "run", path).stdout for path in Path("examples/nets").iterdir()}
    assert outputs == {
        "addition": "S(S(S(Z)))\n3\n",
        "ackermann": "253\n",
        "fibonacci": "6765\n",
        "lsystem": "[A,B,A,A,B,A,B,A,A,B,A,A,B]\n",
    }


def test_statistics(lanewise):
    done = lanewise("net", "run", "examples/nets/ackermann.in", "--stats")
    assert done.stdout == "253\n" and "42438 interactions in 42438 rounds, 1.0 at once" in done.stderr
    report = lanewise.json("net", "run", "examples/nets/fibonacci.in", "--plot", "plot.png")
    assert sum(report["parallelism"]) == report["interactions"] and report["parallelism"][:4] == [1, 2, 4, 8]
    assert (0x8F, 0xA9, 0xC9) in [
        color for _, color in Image.open("plot.png").convert("RGB").getcolors(10**5)
    ]


def test_a_drawing_has_each_step(lanewise):
    text = lanewise("net", "draw", "examples/nets/addition.in", "--steps", 9).stdout
    graph = json.loads(
        subprocess.run(["dot", "-Tjson0"], input=text, text=True, capture_output=True, check=True).stdout
    )
    steps = [part for part in graph["objects"] if part["name"].startswith("cluster")]
    assert [step["label"] for step in steps][-2:] == ["step 2: 1 active pair", "step 3: normal form"]
    agents = [sorted(graph["objects"][node]["label"] for node in step["nodes"]) for step in steps]
    assert (agents[0], agents[3]) == (["S", "S", "S", "Z", "Z", "add", "sum"], ["S", "S", "S", "Z", "sum"])
    assert [len(step["edges"]) for step in steps] == [6, 6, 6, 4]
    assert (
        "more than 1000 nodes" in lanewise("net", "draw", "examples/nets/fibonacci.in", "--steps", 30).stderr
    )


def test_the_repl_goes_on_after_errors(lanewise):
    typed = "f(r) >< (int n)\n| n>0 => r~n /* over\nlines */\n| _ => r~1/n;\n"
    typed += "a~G(1,;\nf(b)~0;\nf(a)~4, c~G(a); c;\nc"
    done = lanewise("net", "repl", input=typed.encode(), status=2)
    assert done.stdout == "G(4)\nG(4)\n"
    assert re.findall(r"^error: (.*?):", done.stderr, re.M) == [
        "entry 2, line 1, column 7",
        "entry 1, line 4, column 11",
    ]


def test_the_repl_recovers_from_a_full_heap_and_keeps_other_mergers(lanewise):
    typed = f"{ENDLESS} grow(r)~0;\nMerger(q)~(e, f), Merger(r)~(x, y);\ne~Foo;\nx~[1]; y~[2]; r;\n"
    done = lanewise("net", "repl", "--max-memory", "9M", input=typed.encode(), status=2)
    assert done.stdout == "[1,2]\n" and "All names have been freed" in done.stderr


def test_ctrl_c_in_the_repl_stops_only_the_net(lanewise):
    ours, theirs = pty.openpty()
    repl = subprocess.Popen(
        [lanewise.path, "net", "repl"],
        stdin=theirs,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.write(ours, f"{ENDLESS} a~1; a; spin()~0;\n".encode())
    assert repl.stdout.readline() == "1\n"
    time.sleep(0.1)
    repl.send_signal(signal.SIGINT)
    assert any("error: interrupted" in line for line in iter(repl.stderr.readline, ""))
    os.write(ours, b"a; exit;\n")
    assert (repl.communicate()[0], repl.returncode) == ("1\n", 0)
