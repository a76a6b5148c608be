import resource

import pytest


@pytest.mark.parametrize("name", ["ep", "cg", "mg", "ft", "is", "bt", "sp", "lu"])
def test_class_s_verifies_on_the_cpu_and_on_opencl(lanewise, name):
    cpu, device = (lanewise.json("npb", name, "--class", "S", "--device", own) for own in ("cpu", "opencl"))
    assert (cpu["verified"], device["verified"], device["device"]) == (True, True, "opencl:0")
    assert device["values"] == pytest.approx(cpu["values"], rel=2e-8) and min(cpu["mops"], device["mops"]) > 0


def test_the_report_has_the_published_value(lanewise):
    report = lanewise("npb", "CG", "--class", "s").stdout
    assert report.count("8.597177507865") == 2 and "Verification: successful" in report and "Mop/s" in report


def test_a_class_beyond_a_cap_on_memory_is_refused(lanewise):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    error = lanewise("npb", "ft", "--class", "C", "--device", "cpu", status=2, preexec_fn=cap).stderr
    assert "take a smaller class" in error
