import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import ase.io
import numpy as np
import pandas as pd
import pytest
from ase.build import bulk


def scene(name, *settings):
    return ["sim", f"examples/scenes/{name}.toml", *(f"--set={setting}" for setting in settings)]


MELT = scene("lj-melt", "start.cells=4")


@pytest.mark.parametrize(
    ("name", "particles", "energy"),
    [
        ("fountain", 11000, 15.2),
        ("plummer", 4096, -0.25),
        ("figure-eight", 3, -1.287),
        ("lj-melt", 32000, -4.62),
        ("ising", 65536, -1.745),
    ],
)
def test_the_example_scenes(lanewise, name, particles, energy):
    report = lanewise.json(*scene(name, *["steps=20"] * (name == "plummer")))
    assert report["particles"] == particles and report["final"]["energy"] == pytest.approx(energy, rel=0.02)
    assert report["initial"].keys() == report["final"].keys() and report["steps"] > 0 and not report["notes"]


def test_ase_reads_the_atoms_and_a_run_starts_from_them(lanewise):
    report = lanewise.json(*MELT, "--set=steps=12", "-o", "run.xyz", "-o", "rows.csv", "--rdf", "g.csv")
    frames, rows = ase.io.read("run.xyz", ":"), pd.read_csv("rows.csv")
    assert [frame.info["step"] for frame in frames] == rows["step"].tolist() == [0, 5, 10, 12]
    assert rows.iloc[-1].drop("step").to_dict() == report["final"]
    last = frames[-1]
    assert (str(last.symbols), last.pbc.all(), last.get_volume()) == (
        "Ar256",
        True,
        pytest.approx(256 / 0.8442),
    )
    assert (last.arrays["velo"] ** 2).sum() / 512 == pytest.approx(report["final"]["kinetic"])
    pairs = pd.read_csv("g.csv").query("r < 1.45")
    assert (4 * np.pi * pairs.r**2 * pairs.g * 0.8442 * 2 * pairs.r[0]).sum() == pytest.approx(12, abs=0.2)
    Path("again.toml").write_text('model = "md"\ndt = 0.005\nsteps = 0\n[start]\nfile = "run.xyz"')
    assert lanewise.json("sim", "again.toml")["initial"]["energy"] == report["final"]["energy"]


def test_ase_reads_the_other_models(lanewise):
    lanewise(*scene("fountain", "emitter.rate=10", "every=400"), "-o", "drops.xyz")
    drops = ase.io.read("drops.xyz", ":")
    assert [len(set(frame.arrays["id"])) for frame in drops] == [0, 40, 50, 50]
    lanewise(*scene("figure-eight"), "-o", "bodies.extxyz")
    assert ase.io.read("bodies.extxyz").get_masses().tolist() == [1, 1, 1]
    report = lanewise.json(*scene("ising", "size=[6,4]", "temperature=9"), "-o", "spins.xyz")
    assert ase.io.read("spins.xyz").arrays["spin"].mean() == report["final"]["magnetization"]


@pytest.mark.parametrize("has_masses", [False, True])
def test_a_start_that_ase_wrote(lanewise, has_masses):
    atoms = bulk("Ar", "fcc", 5.26, cubic=True).repeat(4)
    atoms.set_masses([39.948] * 256 if has_masses else None)
    atoms.set_velocities(np.random.default_rng(0).normal(size=(256, 3)) / 100)
    atoms.write("argon.xyz")
    Path("s.toml").write_text(
        'model="md"\ndt=1\nsteps=1\nsigma=3.4\nepsilon=0.0104\nstart.file="argon.xyz"'
        + "\nmass=39.948" * (not has_masses)
    )
    assert lanewise.json("sim", "s.toml")["initial"]["kinetic"] == pytest.approx(
        atoms.get_kinetic_energy() / 256
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "x,y,z,vx,vy,vz,mass\n0,0,0,0,0.5,0,2\n1.5,0,0,0,-1,0,1\n"),
        (
            "a.csv",
            "Two stars\n\nName;Mass (kg);X [m];Y [m];V_x;V_y\r\nA;2;0;0;0;0,5\r\n\r\nB;1;1,5;0;0;-1\r\n",
        ),
        ("a.xyz", "2\nproperties=species:S:1:pos:R:3:vel:R:3:mass:R:1\nA 0 0 0 0 .5 0 2\nB 1.5 0 0 0 -1 0 1"),
        (
            "a.XYZ",
            '\ufeff1\r\n\r\nA 0 0 0\r\n 2 \r\nProperties = "pos:R:3:masses:R:1:momenta:R:3"\r\n'
            "0\t0 0 2 0 1 0\r\n+1.5D0 0 0 1 0 -1 0\r\n\r\n",
        ),
    ],
)
def test_starts_as_people_save_them(lanewise, name, text):
    Path("folder").mkdir()
    Path("folder", name).write_text(text, newline="")
    Path("folder/s.toml").write_text(
        f'\ufeffModel = "Gravity"\r\nDT = 1e-2\r\nsteps = 1e1\r\n[Start]\r\nfile = "{name}"', newline=""
    )
    assert lanewise.json("sim", "folder/s.toml")["initial"]["energy"] == pytest.approx(0.75 - 2 / 1.5)


ATOMS = 'model = "md"\ndt = 0.005\nsteps = 9\nbox = 6\n'


@pytest.mark.parametrize(
    ("text", "start", "message"),
    [
        (ATOMS + "cutof = 2", "", "line 5: 'cutof' is not a known key; here they are"),
        (ATOMS + "[start]\nevery = 2", "", "line 6: 'start.every' is not a known key"),
        (
            ATOMS.replace("0.005", '"fast"'),
            "",
            "line 2: 'dt' must be a number above 0, not the text \"fast\"",
        ),
        (ATOMS.replace("0.005", "nan"), "", "line 2: 'dt' must be a number above 0, not nan"),
        (ATOMS.replace("0.005", "0,005"), "", "line 2: "),
        (ATOMS + "DT = 1", "", "line 5: 'dt' is given twice"),
        (ATOMS + "température = 1", "", "line 5: an accent, a curly quote"),
        (ATOMS + "# température\nmass = “heavy”", "", "line 6: an accent, a curly quote"),
        (ATOMS.replace("md", "lj"), "", "line 1: 'model' must be \"particles\" or"),
        (ATOMS.replace("9", "9.5"), "1 1 1\nA 3 3 3", "line 3: 'steps' must be a whole number"),
        (
            ATOMS + "cutoff = 3.1",
            "1 1 1\nA 3 3 3",
            "line 5: 'cutoff' is 3.1, above half the box's shortest side, 3;",
        ),
        (
            ATOMS,
            "0.1 1 1\nA 5.9 1 1",
            "a.xyz, line 4: this atom overlaps that of a.xyz, line 3: they are 0.2 sigma",
        ),
        (ATOMS, "1 1 1\nA 3 x 3", "a.xyz, line 4: 'x' is not a finite number"),
        (ATOMS, "1 1 1", "a.xyz, line 1: the count is 2, but only 1"),
        (
            ATOMS + "[[particle]]\nposition = [1, 1]\n[[particle]]\nposition = [1, 1]",
            "",
            "line 7 (particle 2): this atom overlaps",
        ),
        ('model = "gravity"\ndt = 1\nsteps = 1\n', "1 1 1\nA 1 1 1", "a.xyz, line 4: this body overlaps"),
        ('model = "ising"\nsteps = 1\ntemperature = 2\nsize = 7', "", "line 4: 'size' gives 7 x 7 spins"),
        (
            'model = "particles"\ndt = 1\n[[frame]]\nname = "a"\nparent = "a"',
            "",
            "line 5: 'frame.parent' puts the frame within itself",
        ),
        (
            'model = "particles"\ndt = 1\n[emitter]\nrate = 1e9\nlifetime = 9',
            "",
            "line 4: 'emitter.rate' and the lifetime give",
        ),
        (
            'model = "particles"\ndt = 1\nframe.name = "a"\nsphere = {radius = 1, frame = "a"}',
            "0 0 0\nA 0 0 0",
            "line 4: 'sphere.frame' must be one that particles live in",
        ),
        pytest.param("a." * 200_000 + "a = 1", "", "line 1: a key has over 64 parts", id="deep key"),
        pytest.param("a = " + "[" * 200_000, "", "line 1: exceeded maximum nested", id="deep list"),
    ],
)
def test_a_bad_scene_names_its_line_and_cause(lanewise, text, start, message):
    Path("a.xyz").write_text(f"2\n\nA {start}\n")
    Path("s.toml").write_text(text + '\nstart.file = "a.xyz"' * bool(start))
    Path("run.xyz").write_text("kept")
    assert message in lanewise("sim", "s.toml", "-o", "run.xyz", status=2).stderr
    assert Path("run.xyz").read_text() == "kept"


def test_a_run_that_blows_up_keeps_its_frames(lanewise):
    message = lanewise(
        *MELT, "--set=dt=0.05", "--set=every=1", "-o", "run.xyz", "-o", "rows.csv", status=2
    ).stderr
    frames = len(ase.io.read("run.xyz", ":"))
    assert f"blew up at step {frames}: " in message and "lower dt" in message
    assert frames > 1 and np.isfinite(pd.read_csv("rows.csv")).to_numpy().sum() == 7 * frames
    assert (
        "raise the softening"
        in lanewise(
            *scene(
                "plummer", "softening=0", "dt=0.3", "start={generator='plummer', count=99}", "start.mass=1"
            ),
            status=2,
        ).stderr
    )


OUTPUTS = ["-o", "run.xyz", "-o", "rows.csv", "-o", "run.html"]


def written():
    return {path.name: path.read_bytes() for pattern in ("run.*", "*.csv") for path in Path().glob(pattern)}


@pytest.mark.parametrize(
    "run",
    [
        [*MELT, "--set=thermostat.temperature=2", "--set=steps=3001", "--set=every=50", "--rdf=g.csv"],
        scene("fountain", "emitter.rate=200", "every=4"),
        scene("plummer", "start.count=300", "theta=0.6", "steps=600"),
        scene("ising", "size=32", "steps=60000", "every=200"),
    ],
)
def test_a_killed_run_resumes_to_the_same_bytes(lanewise, run):
    whole = lanewise.json(*run, *OUTPUTS)
    wanted, moments = written(), random.Random(0)
    for name in wanted:
        Path(name).unlink()
    run = [*run, *OUTPUTS, "--checkpoint=state", "--checkpoint-every=0.002"]
    for blow in [
        signal.SIGKILL,
        signal.SIGINT,
        signal.SIGKILL,
        signal.SIGKILL,
        signal.SIGTERM,
        signal.SIGKILL,
    ]:
        with subprocess.Popen(
            [lanewise.path, *run], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            while not Path("state").exists() and process.poll() is None:
                time.sleep(0.001)
            time.sleep(moments.uniform(0, whole["seconds"] / 6))
            process.send_signal(blow)
    resumed = lanewise.json(*run, "--threads=1")
    assert (
        written() == wanted
        and resumed["final"] == whole["final"]
        and "Went on from step" in resumed["notes"][0]
    )


def test_a_run_is_extended_and_other_checkpoints_are_refused(lanewise):
    lanewise(*MELT, *OUTPUTS)
    wanted, run = written(), [*MELT, "--checkpoint=state"]
    lanewise(*run, *OUTPUTS, "--set=steps=33")
    assert "Went on from step 33" in lanewise(*run, *OUTPUTS).stderr and written() == wanted
    for options, message in [
        (["--set=dt=0.001"], "another 'dt'"),
        (["--seed=1"], "another 'seed'"),
        (["--set=steps=5"], "raise steps"),
        (["--rdf=g.csv"], "kept nothing"),
    ]:
        assert message in lanewise(*run, *options, status=2).stderr
    Path("state.frames").write_text("other")
    assert "missing or changed" in lanewise(*run, *OUTPUTS, status=2).stderr
    stored = Path("state").read_bytes()
    for damaged, message in [
        (stored[:-1], "cut off"),
        (stored[:-9] + b"?" * 9, "damaged"),
        (stored.replace(b'point":"1', b'point":"2'), "version 2"),
        (b"notes", "safetensors"),
    ]:
        Path("state").write_bytes(damaged)
        assert message in lanewise(*run, status=2).stderr and Path("state").read_bytes() == damaged


def test_a_stored_run_of_the_first_format_goes_on(lanewise, root):
    shutil.copytree(root / "tests/cli/checkpoints", ".", dirs_exist_ok=True)
    run = [*scene("lj-melt", "start.cells=2", "cutoff=1.6", "steps=15"), *OUTPUTS, "--rdf=g.csv"]
    assert "step 10" in lanewise(*run, "--checkpoint=lj-melt-1.checkpoint").stderr
    resumed = [pd.read_csv(name).to_numpy() for name in ("rows.csv", "g.csv")], ase.io.read("run.xyz", ":")
    lanewise(*run)
    assert resumed[0][0] == pytest.approx(pd.read_csv("rows.csv").to_numpy(), rel=1e-4)
    assert resumed[0][1].sum() == pytest.approx(pd.read_csv("g.csv").to_numpy().sum(), rel=1e-3)
    assert [frame.info["step"] for frame in resumed[1]] == [0, 5, 10, 15]


@pytest.mark.parametrize(
    "run", [scene("fountain", "emitter.rate=50"), scene("ising", "size=20", "temperature=3")]
)
def test_the_page_plays_the_run_beside_its_energy(lanewise, chromium, run):
    name = shutil.copy(run[1], "<img src=x>.toml")
    report, problems = lanewise.json("sim", name, *run[2:], "-o", "run.html"), []
    page = chromium.new_page(offline=True)
    page.on("pageerror", lambda error: problems.append(error))
    page.goto(Path("run.html").resolve().as_uri())
    page.wait_for_function("() => document.getElementById('frame').value > 2")
    page.locator("#frame").fill(str(report["frames"] - 1))
    assert (page.inner_text("#title"), page.inner_text("#play")) == (name, "Play")
    assert float(page.locator("#values td").nth(5).inner_text()) == pytest.approx(report["final"]["energy"])
    last = page.locator("#plot").screenshot(), page.locator("#chart").screenshot()
    page.locator("#chart").click(position={"x": 150, "y": 100})
    assert 0 < int(page.input_value("#frame")) < report["frames"] / 2
    assert page.locator("#plot").screenshot() != last[0] and page.locator("#chart").screenshot() != last[1]
    page.close()
    assert problems == []
