#!/usr/bin/env bash
# Puts Firefox and its driver into a folder: FOLDER/bin/geckodriver and FOLDER/bin/FirefoxApp/firefox.
# Needs micromamba. Run again, it does nothing.
set -euo pipefail

if [ $# -ne 1 ] || [[ $1 == -* ]]; then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
if "$1/bin/geckodriver" --version >/dev/null 2>&1; then
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "error: micromamba is needed to install Firefox from conda-forge, and is not on the PATH" >&2
    exit 3
fi
micromamba create --yes --quiet --prefix "$(realpath -m "$1")" --override-channels --channel conda-forge \
    firefox geckodriver
