#!/usr/bin/env bash
# Unpacks what clear_text.py needs into a folder: fonts, pictures and manuals that training never sees.
# It runs on Debian 12, with npm.
set -euo pipefail
mkdir -p "$1/fonts"
cd "$1"
apt-get download gnome-backgrounds xfdesktop4-data stellarium-data palapeli-data opencv-doc \
  postgresql-doc-15 sqlite3-doc git-doc apache2-doc python-django-doc \
  fonts-{sil-andika,sil-charis,sil-gentium-basic,lindenhill,anonymous-pro,mononoki,inconsolata,tiresias,osifont,firacode,elstob,monoid}
for package in *.deb; do dpkg -x "$package" . && rm "$package"; done
for family in epilogue livvic georama commissioner literata newsreader fraunces aleo bevan gloock kreon rowdies \
  bakbak-one galada pattaya rancho itim mali gabarito onest red-hat-mono fira-mono; do
  archive=$(npm pack --silent "@fontsource/$family@5")
  tar -xzf "$archive" -C fonts --strip-components=2 --wildcards '*-latin-[47]00-*.woff' && rm "$archive"
done
