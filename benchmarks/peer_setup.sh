#!/usr/bin/env bash
# Make an environment for peer.py, as TextAttack needs an older transformers than semdom's. Needs micromamba.
set -euo pipefail
home=$(realpath -m "${1:?Usage: peer_setup.sh FOLDER}")
python=$home/bin/python

python3 -m venv "$home"
"$python" -m pip install --quiet uv
# uv, because pip gives up on TextAttack's requirements. It does not read pip's setting for a certificate.
if [ -n "${PIP_CERT:-}" ]; then export SSL_CERT_FILE=$PIP_CERT; fi
"$python" -m uv pip install --quiet --python "$python" textattack==0.3.11 'transformers<5' 'datasets>=3,<5'

# NLTK looks for its data in the environment's own folder.
download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$download/env" nltk_data
"$python" - "$download/env/lib/nltk_data" "$home/nltk_data" <<'PYTHON'
import json, pickle, shutil, sys
from pathlib import Path

package, target = map(Path, sys.argv[1:])
for part in ("corpora/wordnet", "corpora/omw-1.4", "corpora/stopwords", "taggers/universal_tagset"):
    shutil.copytree(package / part, target / part, dirs_exist_ok=True)

# conda-forge has the tagger as the pickle of earlier versions, where NLTK now wants it as JSON.
old, new = "averaged_perceptron_tagger", "averaged_perceptron_tagger_eng"
tagger = pickle.loads((package / "taggers" / old / f"{old}.pickle").read_bytes())
(target / "taggers" / new).mkdir(exist_ok=True)
for name, content in zip(("weights", "tagdict", "classes"), tagger):
    (target / "taggers" / new / f"{new}.{name}.json").write_text(json.dumps(content, default=list))
PYTHON
chmod -R go-w "$home/nltk_data"  # or NLTK refuses it

# This tells TextAttack that it has its data, which it would otherwise download when imported.
cache=${TA_CACHE_DIR:-$HOME/.cache/textattack}
mkdir -p "$cache"
touch "$cache/post_install_check_3"

echo "Give the benchmarks: --peer '$python $(dirname "$(realpath "$0")")/peer.py'"
