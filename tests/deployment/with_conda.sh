#!/usr/bin/env bash
# Run a command as most people's shells would: with conda's base active, and .venv in front of it.
# It installs conda under .tools/ if there is none.
set -euo pipefail
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools"
printf 'channels: [conda-forge]\ndefault_channels: []\nchannel_priority: strict\n' >"$tools/condarc"
export CONDARC="$tools/condarc" PATH="$tools/conda/condabin:$PATH"

if ! command -v conda >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs conda, or micromamba to install it with." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$tools/conda" --override-channels -c conda-forge conda
fi
set +u
source "$(conda info --base)/bin/activate" base
PATH="$(dirname "$tools")/.venv/bin:$PATH" exec "$@"
