#!/usr/bin/env bash
# Builds from a ./dev deps prefix with no network, tests every device, and benchmarks. A failing step does not
# stop the later ones, since time on such a host is short.
set -uo pipefail
step=all
[[ ${1:-} == test || ${1:-} == sanitize || ${1:-} == bench || ${1:-} == torch ]] && step=$1 && shift
prefix=$(realpath -m "${LANEWISE_DEPS:-build/deps}")
if [[ ! -d $prefix/include ]]; then
  echo "dev: $prefix is missing; run ./dev deps on a Debian machine and copy it here, or set LANEWISE_DEPS" >&2
  exit 2
fi
python=${PYTHON:-python3}
failed=()
attempt() { "$@" || { failed+=("$*") && false; }; }

export PATH=$PATH:/usr/local/cuda/bin PYTHONUNBUFFERED=1
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/cuda/lib64
if [[ -z ${OCL_ICD_VENDORS:-} && -z $(grep -rs nvidia /etc/OpenCL/vendors) && $(ldconfig -p) == *libnvidia-opencl* ]]; then
  # Containers get NVIDIA's OpenCL driver without the file that names it.
  export OCL_ICD_VENDORS=libnvidia-opencl.so.1
fi

cmake --preset gpu -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING >/dev/null &&
  cmake --build --preset gpu --parallel "$(getconf _NPROCESSORS_ONLN)" --target lanewise_cli lanewise_device_tests ||
  exit 1
build/gpu/lanewise devices

tests=(build/gpu/tests/lanewise_device_tests --gtest_brief=1)
if [[ $step == all || $step == test ]]; then
  attempt "${tests[@]}"
fi
# Without a CUDA device the filter would pass on no tests at all.
if [[ $step == all || $step == sanitize ]] && attempt build/gpu/lanewise devices --device cuda >/dev/null; then
  for tool in memcheck racecheck initcheck synccheck; do
    attempt env LANEWISE_SMALL_TESTS=1 timeout 300 compute-sanitizer --tool "$tool" --error-exitcode 1 \
      "${tests[@]}" '--gtest_filter=On/*/cuda0'
  done
fi
if [[ $step == all || $step == bench ]]; then
  attempt "$python" tools/fashion_mnist.py build/data --source "$prefix/share/datasets/fashion-mnist"
  attempt "$python" -m bench.gpu "$@"
fi
if [[ $step == all || $step == torch ]]; then
  export PYTHONPATH=$PWD/build/gpu/python:$prefix/python${PYTHONPATH:+:$PYTHONPATH}
  if attempt cmake --preset gpu -DLANEWISE_PYTHON=ON -DPython_EXECUTABLE="$(command -v "$python")" >/dev/null &&
    attempt cmake --build --preset gpu --parallel "$(getconf _NPROCESSORS_ONLN)" --target lanewise_module; then
    attempt "$python" -m pytest --noconftest tests/python/test_torch.py -k every_device
    attempt "$python" -m bench.gpu.butterfly
  fi
fi
((${#failed[@]} == 0)) || { printf 'dev: failed: %s\n' "${failed[@]}" >&2 && exit 1; }
