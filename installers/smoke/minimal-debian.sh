#!/usr/bin/env bash
# Runs the archive and the .deb from dist/ in a minimal Debian that has no Python. Needs root and debootstrap.
# Usage: xvfb-run -a installers/smoke/minimal-debian.sh [ROOT]    ROOT is a minimal Debian to copy.
# The X server stays outside, so that its libraries cannot stand in for any that the packages lack.
set -euo pipefail
cd "$(dirname "$0")/../.."

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
if [ $# -gt 0 ]; then
  cp -a "$1/." "$root"
else
  # shellcheck source=/dev/null
  debootstrap --variant=minbase "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root" >/dev/null
fi
chmod 755 "$root"
mkdir -p "$root/tmp/.X11-unix"
cp dist/*-linux-*.deb "$root/tmp/app.deb"
tar -xf dist/*-linux-*.tar.xz -C "$root/srv"
install -m 644 "$XAUTHORITY" "$root/tmp/xauthority"

cat >"$root/tmp/check.sh" <<'INSIDE'
set -eu
export DEBIAN_FRONTEND=noninteractive
apt-get install --yes --no-install-recommends /tmp/app.deb >/dev/null
test -z "$(dpkg-query --show 'python*' 'libpython*' 2>/dev/null | awk '$2')"
useradd --create-home user
mkdir /tmp/byt5
echo '{"tokenizer_class": "ByT5Tokenizer"}' >/tmp/byt5/tokenizer_config.json
printf Hello >/tmp/hello.txt

expect() {
  said=$(runuser --user user -- sh -c "cd && $2")
  echo "$2: $said"
  test "$said" = "$1"
}
check() {
  expect "2 tokens" "$1/tokenizer-inspector --self-test /tmp/hello.txt"
  # ByT5's ids are the bytes plus 3, and then its end token.
  expect "[75, 104, 111, 111, 114, 1]" "$1/tokinspect encode /tmp/hello.txt -t /tmp/byt5"
}
check /usr/bin

apt-get install --yes --no-install-recommends desktop-file-utils shared-mime-info >/dev/null
desktop-file-validate /usr/share/applications/tokenizer-inspector.desktop
grep --fixed-strings 'application/x-gguf:*.gguf' /usr/share/mime/globs
grep --extended-regexp '^(text/plain|application/x-gguf)=tokenizer-inspector' /usr/share/applications/mimeinfo.cache

dpkg --purge tokenizer-inspector >/dev/null
test ! -e /opt/tokenizer-inspector
check /srv/tokenizer-inspector
INSIDE

# The mounts are private, and end with this command.
# shellcheck disable=SC2016
unshare --mount sh -ec '
  mount -t proc proc "$0/proc"
  mount --bind /tmp/.X11-unix "$0/tmp/.X11-unix"
  exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DISPLAY="$DISPLAY" XAUTHORITY=/tmp/xauthority \
    sh /tmp/check.sh' "$root"
echo "The .deb and the archive work without Python."
