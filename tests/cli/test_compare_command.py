import json
import os
from pathlib import Path

import pytest

EXAMPLE = "examples/results/zen3.json"


def changed(change, name="changed.json"):
    results = json.loads(Path(EXAMPLE).read_text())
    change(results)
    Path(name).write_text(json.dumps(results))
    return name


def workload(results, device=0, name="CG"):
    return next(own for own in results["devices"][device]["workloads"] if own["name"].startswith(name))


@pytest.fixture
def open_report(chromium):
    page, problems = chromium.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    yield lambda: page.goto(Path("report.html").resolve().as_uri()) and page
    page.close()
    assert not problems


def test_a_run_measures_three_levels_on_each_device_and_shows_them(lanewise, open_report):
    report = lanewise.json("compare", "--quick", "-o", "report.html", "-o", "result.json")
    assert [own["id"] for own in report["devices"]][:2] == ["cpu", "opencl:0"]
    for device in report["devices"]:
        assert device["driver"] and device["probe"]["gflops_fp32"] > 0
        assert [own["level"] for own in device["workloads"]] == 8 * ["npb"] + 6 * ["application"]
        assert all(own["seconds"] > 0 and own["bytes"] > 0 for own in device["workloads"])
        assert [own["mops"] > 0 for own in device["workloads"]] == 8 * [True] + 6 * [False]
    page = open_report()
    assert page.locator(".roofline").count() == len(report["devices"])
    assert page.locator(".roofline").first.locator("circle").count() == 13
    assert page.locator(".latency circle").count() > 20
    assert page.locator(".sentence").all_inner_texts() == list(report["explanations"].values())
    assert lanewise.json("compare", "result.json")["devices"] == report["devices"]


def test_a_failing_device_loses_no_other_results(lanewise):
    broken = os.environ | {"POCL_EXTRA_BUILD_FLAGS": "-Duint=(", "XDG_CACHE_HOME": os.getcwd()}
    done = lanewise("compare", "--quick", "-o", "result.json", status=1, env=broken)
    cpu, device = json.loads(Path("result.json").read_text())["devices"][:2]
    assert len(cpu["workloads"]) == 14 and device["problem"] and "opencl:0" in done.stderr


def test_version_1_opens_whole_and_files_merge(lanewise):
    stored = json.loads(Path(EXAMPLE).read_text())
    Path("windows.json").write_text(json.dumps(stored, indent=4), encoding="utf-8-sig", newline="\r\n")
    report = lanewise.json("compare", EXAMPLE, "windows.json")
    assert stored["lanewise_compare"] == 1 and report["devices"] == 2 * stored["devices"]


@pytest.mark.parametrize(
    ("roof", "reason"), [(4, "because of its hardware"), (1, "because the code suits it better")]
)
def test_a_lead_is_put_down_to_the_roof_or_to_its_use(lanewise, roof, reason):
    def change(results):
        for device, (bandwidth, seconds) in enumerate([(10 * roof, 0.25), (10, 1)]):
            results["devices"][device]["probe"]["bandwidth_gbs"] = bandwidth
            workload(results, device).update(
                seconds=seconds, spread=0, bytes=2e9, flops=1e6, footprint_bytes=1e9
            )

    sentence = lanewise.json("compare", changed(change))["explanations"]["CG, class W"]
    assert "cpu is 4.0 times as fast as opencl:0" in sentence and reason in sentence
    assert f"{80 // roof}%" in sentence and "memory bandwidth" in sentence


@pytest.mark.parametrize(
    ("seconds", "spread", "status"), [(0.5, 0, 0), (1.1, 0, 0), (1.4, 0, 1), (1.4, 0.2, 0)]
)
def test_only_a_slowdown_beyond_the_noise_fails(lanewise, seconds, spread, status):
    old = changed(lambda results: workload(results).update(seconds=1, spread=0), "old.json")
    new = changed(lambda results: workload(results).update(seconds=seconds, spread=spread))
    done = lanewise("compare", new, "--baseline", old, status=status)
    assert ("CG, class W takes 1.40 times as long on cpu" in done.stderr) == bool(status)
    assert Path("report.html").exists()


def test_data_that_fits_a_cache_is_held_against_it(lanewise):
    def change(results):
        results["devices"][0]["probe"]["caches"] = [{"bytes": 2**23, "latency_ns": 15, "gbs": 200}]
        workload(results).update(seconds=0.01, bytes=1e9, flops=1e6, footprint_bytes=2**22)

    assert (
        "50% of that cache's speed"
        in lanewise.json("compare", changed(change))["explanations"]["CG, class W"]
    )


def test_what_has_vanished_fails_against_a_baseline(lanewise):
    fewer = changed(lambda results: (results["devices"].pop(), results["devices"][0]["workloads"].pop(0)))
    error = lanewise("compare", fewer, "--baseline", EXAMPLE, status=1).stderr
    assert "EP, class W did not run on cpu" in error and "is missing" in error
    assert "empty" in lanewise("compare", fewer, "--baseline", "", status=2).stderr


def test_a_merged_file_passes_against_itself(lanewise):
    lanewise(
        "compare", EXAMPLE, changed(lambda results: workload(results).update(seconds=9)), "-o", "both.json"
    )
    assert lanewise.json("compare", "both.json", "--baseline", "both.json")["slowdowns"] == []
    assert "merge fewer" in lanewise("compare", *33 * [EXAMPLE], status=2).stderr


def test_a_trace_replaces_only_a_trace(lanewise):
    before = Path(EXAMPLE).read_bytes()
    assert "not a trace" in lanewise("compare", EXAMPLE, "--trace", EXAMPLE, status=2).stderr
    assert Path(EXAMPLE).read_bytes() == before
    for _ in range(2):
        lanewise("compare", EXAMPLE, "--trace", "trace.json")


def test_a_baseline_from_other_hardware_is_no_pass(lanewise):
    other = changed(lambda results: [own.update(name="another") for own in results["devices"]])
    assert "on the same machine" in lanewise("compare", EXAMPLE, "--baseline", other, status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda results: results.update(lanewise_compare=2), "upgrade lanewise"),
        (lambda results: results.pop("lanewise_compare"), "not a result file"),
        (lambda results: results.update(devices=[]), "from 1 to 64 devices"),
        (lambda results: workload(results).pop("seconds"), "'seconds' not found"),
        (lambda results: workload(results).update(seconds="fast"), "].seconds has the type string"),
        (lambda results: results["devices"][1]["probe"].update(skipped=[1]), "devices[1].probe.skipped[0]"),
        (lambda results: results["devices"][0].update(name=None), "devices[0].name has the type null"),
        (lambda results: workload(results).update(seconds=-1), "cannot be"),
        (lambda results: results["devices"][0]["probe"].update(gflops_fp64=None), "cannot have run"),
        (lambda results: results.update(more=json.loads(30 * "[" + 30 * "]")), "nests too deeply"),
    ],
)
def test_a_bad_result_file_is_named_with_its_fault(lanewise, change, message):
    error = lanewise("compare", changed(change), status=2).stderr
    assert "changed.json" in error and message in error and not Path("report.html").exists()


def test_text_from_a_result_file_stays_text(lanewise, open_report):
    text = "</script><img src=x onerror=alert(1)><!-- /*script*/"

    def change(results):
        results["devices"][0].update(id=text, name=text, driver=text)
        workload(results).update(name=text)

    lanewise("compare", changed(change))
    page = open_report()
    assert page.locator("img").count() == 0 and page.inner_text("main").count(text) > 4
