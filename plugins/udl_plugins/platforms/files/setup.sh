#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
[ -f requirements.txt ] || cd source

# Student code runs as nobody, who must be able to read Python's libraries.
umask 022
if ! python3 -I -c "import ensurepip" 2>/dev/null || { grep -q git+ requirements.txt && ! command -v git; }; then
    apt-get update
    apt-get install --yes python3 python3-venv git
fi
python3 -I -m venv ../venv
../venv/bin/python -I -m pip install --quiet --no-cache-dir -r requirements.txt
