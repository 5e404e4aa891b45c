#!/usr/bin/env bash
# Puts llama.cpp's server and SmolLM2-135M into a folder: FOLDER/env/bin/llama-server and FOLDER/model.gguf.
# Needs micromamba, and python3 with its venv module. Run again, it does only what is missing.
set -euo pipefail

if [ $# -ne 1 ] || [[ $1 == -* ]]; then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
scripts=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)

if ! "$folder/env/bin/llama-server" --version >/dev/null 2>&1; then
    if ! command -v micromamba >/dev/null; then
        echo "error: micromamba is needed to install llama.cpp from conda-forge, and is not on the PATH" >&2
        exit 3
    fi
    micromamba create --yes --quiet --prefix "$folder/env" --override-channels --channel conda-forge \
        "${BUGSMITH_LLAMA_PACKAGE:-llama.cpp=9222=cpu*}"
fi

if [ ! -f "$folder/model.gguf" ]; then
    work=$(mktemp -d "$folder/work.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    python3 -m venv "$work/venv"
    "$work/venv/bin/pip" install --quiet --disable-pip-version-check gguf huggingface_hub numpy
    "$work/venv/bin/hf" download --quiet --local-dir "$work/model" HuggingFaceTB/SmolLM2-135M \
        config.json model.safetensors tokenizer.json tokenizer_config.json >/dev/null
    "$work/venv/bin/python" "$scripts/make_gguf.py" "$work/model" "$work/model.gguf"
    # It gets its name last, so a file of that name is whole.
    mv "$work/model.gguf" "$folder/model.gguf"
fi

echo "Start the server with:"
echo "  $folder/env/bin/llama-server -m $folder/model.gguf --host 127.0.0.1 --port 8080 -c 8192 -np 4 --offline"
