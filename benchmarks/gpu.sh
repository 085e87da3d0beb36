#!/usr/bin/env bash
# Everything that needs a CUDA GPU. The first line needs only torch, safetensors and lazy-loader.
set -euo pipefail
cd "$(dirname "$0")/.."
python -m benchmarks.network
python -m pytest tests/network/test_cuda.py
python -m benchmarks wind load --points 7e4 1e6
python -m training.airflow "${1:-out/airflow}"
