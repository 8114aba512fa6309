# Sourced by ci/test and ci/lint: installs what they need and is missing, and says where it is.
# All but Debian's packages goes into one folder, FRAMELAB_TOOLS. What cannot be had fails in CI; elsewhere
# the tests that need it say that they were skipped.
# shellcheck shell=bash

tools=${FRAMELAB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/framelab-tools}
export FRAMELAB_ENGINES=${FRAMELAB_ENGINES:-$tools/engines}
export FRAMELAB_VENV=${FRAMELAB_VENV:-$tools/venv}

# provide WHAT COMMAND...
provide() {
  local what=$1
  shift
  "$@" >&2 && return
  echo "Could not install $what." >&2
  [[ -z ${CI:-} ]]
}

# beside FUNCTION COMMAND...
# Runs a function that mostly waits, such as a download, beside a command. Fails if either fails.
beside() {
  "$1" &
  local waiter=$! status=0
  shift
  "$@" || status=$?
  wait "$waiter" && return "$status"
}

python_tools() {
  local wanted installed=$FRAMELAB_VENV/installed.txt
  wanted=$(cat ci/requirements.txt ci/buildbot/requirements.txt)
  [[ -f $installed && $(<"$installed") == "$wanted" ]] && return
  python3 -m venv "$FRAMELAB_VENV" &&
    "$FRAMELAB_VENV/bin/pip" install --quiet --requirement ci/requirements.txt &&
    echo "$wanted" >"$installed"
}

# apt_packages PACKAGE...
apt_packages() {
  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo --non-interactive)
  "${as_root[@]}" apt-get -qq update &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "$@"
}

browser() {
  command -v chromedriver >/dev/null || apt_packages chromium chromium-driver
}

imagemagick() {
  convert -version 2>/dev/null | grep --quiet ImageMagick || apt_packages imagemagick
}

# What the playthroughs' tests compile, play and type with.
sdl_tools() {
  local packages=(libsdl2-dev libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri chocolate-doom freedoom xvfb xdotool)
  dpkg --status "${packages[@]}" >/dev/null 2>&1 || apt_packages "${packages[@]}"
}

detection_tools() {
  dpkg --status genisoimage g++ xz-utils >/dev/null 2>&1 || apt_packages genisoimage g++ xz-utils
}

# Debian 12 has no SDL 3.
sdl3() {
  [[ -f $FRAMELAB_ENGINES/sdl3/include/SDL3/SDL.h ]] ||
    micromamba create --quiet --yes --prefix "$FRAMELAB_ENGINES/sdl3" --channel conda-forge sdl3
}

seaweedfs() {
  [[ -x $FRAMELAB_ENGINES/seaweedfs/bin/weed ]] ||
    micromamba create --quiet --yes --prefix "$FRAMELAB_ENGINES/seaweedfs" --channel conda-forge seaweedfs=4.18
}

install_for_tests() {
  provide "Chromium (Debian's chromium and chromium-driver)" browser &&
    provide "ImageMagick" imagemagick &&
    provide "SDL 2, Mesa, Chocolate Doom and Xvfb" sdl_tools &&
    provide "SDL 3 (conda-forge's, through micromamba)" sdl3 &&
    provide "SeaweedFS, an S3 server (conda-forge's, through micromamba)" seaweedfs &&
    provide "Buildbot" python_tools &&
    provide "ScummVM 2.7.0" ci/get-scummvm bookworm "$FRAMELAB_ENGINES/bookworm" &&
    provide "ScummVM 2.9.0" ci/get-scummvm trixie "$FRAMELAB_ENGINES/trixie" &&
    provide "genisoimage, g++ and xz" detection_tools &&
    provide "ScummVM's detection tables" ci/get-detection-sources "$FRAMELAB_ENGINES" &&
    provide "ScummVM's Lingo tests" ci/get-lingo-tests "$FRAMELAB_ENGINES/lingo-tests" &&
    provide "two releases of Ruffle (through npm)" ci/get-ruffle "$FRAMELAB_ENGINES/ruffle" &&
    provide "two free games" ci/get-games "$FRAMELAB_ENGINES/games"
}
