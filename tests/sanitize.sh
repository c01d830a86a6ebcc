#!/usr/bin/env bash
# Builds the C++ with AddressSanitizer and UBSan, and runs the tests that reach it.
#
#   tests/sanitize.sh [PYTEST ARGS]
set -euo pipefail

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
python=$(./run python -c 'import sys; print(sys.executable)')
build=$PWD/build/sanitized

cmake -S . -B "$build" -DPYTHON_EXECUTABLE="$python" -DCMAKE_PREFIX_PATH="$(gnuradio-config-info --prefix)" \
    -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null

(($#)) || set -- tests/detector tests/blocks/test_{signal_detector,scanner,param_extract,tuned_tags}.py \
    tests/robustness/test_odd_signals.py
# Python is not built with ASan, so it is preloaded, with the C++ library whose exceptions it watches. Python leaks.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
    PYTHONPATH=$build/site exec "$python" -m pytest -q --capture=sys "$@"
