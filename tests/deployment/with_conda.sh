#!/usr/bin/env bash
# Run a command with conda on the PATH, installing it under .tools/ if there is none.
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
exec "$@"
