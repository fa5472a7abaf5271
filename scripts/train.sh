#!/usr/bin/env bash
# Runs `textspot train` with the materials of the shipped weights. See docs/training.md.
#   scripts/train.sh --install              fonts, word lists and wallpapers; needs npm and wordfreq
#   scripts/train.sh ICDAR MODEL [OPTION...]  ICDAR is a folder that holds train_images and train_gt
set -euo pipefail

fonts=/usr/local/share/fonts/fontsource
lists=/usr/local/share/dict/commonest
if [ "${1:-}" = --install ]; then
  xargs -a "$(dirname "$0")/training-packages.txt" apt-get install -y --no-install-recommends
  mkdir -p "$fonts" "$lists"
  sed 's|.*|@fontsource/&@5|' "$(dirname "$0")/training-fonts.txt" | (cd "$fonts" && xargs -n 20 npm pack --silent)
  for archive in "$fonts"/*.tgz; do
    tar -xzf "$archive" -C "$fonts" --strip-components=2 --wildcards '*-latin-[1-9]00-*.woff'
    rm "$archive"
  done
  for count in 1500 6000 25000; do
    python -c "import wordfreq; print(*filter(str.isalpha, wordfreq.top_n_list('en', $count)), sep='\n')" > "$lists/$count"
  done
  exit
fi
icdar=$1
shift
options=(--images "$icdar/train_images" --truth "$icdar/train_gt")
# A list that is named more often is drawn from more often.
for list in "$lists"/{1500,1500,6000,6000,6000,6000,25000,25000,25000} \
  /usr/share/dict/{american-english-{small,large,large},french,spanish,ngerman}; do
  options+=(--words "$list")
done
while read -r picture; do
  options+=(--backgrounds "$picture")
done < <(
  find /usr/share/backgrounds -name '*.jpg' -not -path '*desktop*' | sort
  for folder in /usr/share/wallpapers/*/contents/images; do find "$folder" -type f | sort | head -n 1; done
)
# glibc would hand each large tensor back to the system, and fault it in again at the next step.
export MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_MMAP_THRESHOLD_=1000000000
exec textspot train "$@" "${options[@]}"
