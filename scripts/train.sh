#!/usr/bin/env bash
# Runs `textspot train` with the materials of the shipped weights. See docs/training.md.
#   scripts/train.sh --install              the Debian packages of fonts, word lists and wallpapers
#   scripts/train.sh ICDAR MODEL [OPTION...]  ICDAR is a folder that holds train_images and train_gt
set -euo pipefail

if [ "${1:-}" = --install ]; then
  exec xargs -a "$(dirname "$0")/training-packages.txt" apt-get install -y --no-install-recommends
fi
icdar=$1
shift
options=(--images "$icdar/train_images" --truth "$icdar/train_gt")
# A list that is named more often is drawn from more often.
for list in american-english-{small,small,small,small,small,large,large,large} french spanish ngerman; do
  options+=(--words "/usr/share/dict/$list")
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
