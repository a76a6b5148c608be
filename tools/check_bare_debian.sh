#!/usr/bin/env bash
# Installs lanewise as a new user would, in a bare Debian 12 root. It needs root, and takes the packages from
# ./dev packages and the sources from the last commit. Usage: tools/check_bare_debian.sh FOLDER [STEP...]
set -euo pipefail
root=$(realpath -m "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
prerequisites=$(grep --max-count 1 '^sudo apt-get install' README.md)

inside() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive "$@"; }
offline() { unshare --net chroot "$root" env -i PATH=/usr/bin HOME=/root "$@"; }
apt_install() { inside apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }
pip_install() {
  offline python3 -m venv --clear /venv
  offline /venv/bin/pip install --quiet --no-index --find-links /wheels "$1"
}

run_main_job() {
  offline /venv/bin/lanewise map /garden.csv --label kind -o /map.html
  offline /venv/bin/python -c '
import lanewise
found = lanewise.map("/garden.csv", label="kind")
assert found.html == open("/map.html", encoding="utf-8").read()
print(lanewise.KMeans(2).fit(found.positions), found)'
}

fails_with_the_line() {
  local output
  if output=$(pip_install git+file:///lanewise.git 2>&1); then return 1; fi
  grep "$1" <<<"$output"
  grep --fixed-strings "$prerequisites" <<<"$output"
}

# A root with only Python, and a folder that stands in for the package index.
step_prepare() {
  debootstrap --variant=minbase --include=python3,python3-venv bookworm "$root" >/dev/null
  .venv/bin/pip download --quiet --dest "$root/wheels" --python-version 3.11 --only-binary :all: \
    scikit-learn scikit-build-core nanobind cmake ninja
  git clone --quiet --bare . "$root/lanewise.git"
  cp examples/garden.csv "$root"
}

step_wheel() {
  cp build/wheel/dist/*.whl "$root"
  pip_install "/$(basename build/wheel/dist/*.whl)"
  run_main_job
}

step_deb() {
  cp build/packages/*.deb "$root/lanewise.deb"
  inside apt-get update -qq
  apt_install /lanewise.deb
  offline lanewise map /usr/share/doc/lanewise/examples/garden.csv --label kind -o /map.html
}

step_errors() {
  apt_install git
  fails_with_the_line 'no C++ compiler'
  apt_install g++
  fails_with_the_line 'headers of Python'
  apt_install python3-dev
  fails_with_the_line 'is not installed'
}

step_source() {
  read -ra packages <<<"${prerequisites#*install}"
  apt_install "${packages[@]}"
  pip_install git+file:///lanewise.git
  run_main_job
}

step_sdist() {
  cp build/packages/*.tar.gz "$root"
  pip_install "/$(basename build/packages/*.tar.gz)"
  run_main_job
}

# The C++ example, against the library in the .deb.
step_cmake() {
  apt_install cmake make
  offline sh -c 'cmake -S /usr/share/doc/lanewise/examples/cpp -B /example && cmake --build /example' >/dev/null
  offline /example/example /garden.csv
}

steps=("${@:2}")
((${#steps[@]})) || steps=(prepare wheel deb errors source sdist cmake)
for step in "${steps[@]}"; do
  "step_$step"
  echo "passed: $step"
done
