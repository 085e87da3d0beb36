#!/usr/bin/env bash
# Everything that needs a CUDA GPU. The benchmark needs only torch and lazy-loader; the rest, the whole package.
set -euo pipefail
cd "$(dirname "$0")/.."
python -m benchmarks.network
python -m pytest tests/network/test_cuda.py
python -m training.airflow "${1:-out/airflow}"
