#!/bin/sh
# Gets WordNet where NLTK's server cannot be reached. Usage: install_wordnet.sh VENV
set -eu
venv=$(cd "$1" && pwd)

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && apt-get install -y -qq --no-install-recommends wordnet-base && exit
fi
for conda in micromamba mamba conda; do
    if command -v "$conda" >/dev/null; then
        "$conda" create -y -q -p "$venv/conda" --override-channels -c conda-forge --no-deps nltk_data
        mkdir -p "$venv/nltk_data/corpora"
        cp -RL "$venv/conda/lib/nltk_data/corpora/wordnet" "$venv/nltk_data/corpora/"
        chmod -R go-w "$venv/nltk_data"  # or NLTK refuses it
        rm -rf "$venv/conda"
        exit
    fi
done
