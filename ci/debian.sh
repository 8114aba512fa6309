# Sourced by the scripts that fetch from Debian without installing anything.
# shellcheck shell=bash

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Prints the comment at the top of the calling script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

# private_apt deb|deb-src SUITE
# Makes $scratch, a folder that goes when the script ends, and an apt in it that knows one suite
# and believes that nothing is installed. The mirror is DEBIAN_MIRROR, or this machine's own.
private_apt() {
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror=${DEBIAN_MIRROR:-}
  command -v apt-get >/dev/null || fail "this needs apt-get and dpkg-deb"
  [[ -r $keyring ]] || fail "this needs Debian's keys: install debian-archive-keyring"
  if [[ -z $mirror ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | sed -n '\|/debian/$|p' | sed -n 1p)
  fi
  [[ -n $mirror ]] || fail "this machine's apt has no Debian mirror: set DEBIAN_MIRROR to one"

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  mkdir -p "$scratch/lists/partial" "$scratch/archives/partial"
  touch "$scratch/installed"
  echo "$1 [signed-by=$keyring] $mirror $2 main" >"$scratch/suite.list"
  cat >"$scratch/apt.conf" <<CONF
Dir::Etc::SourceList "$scratch/suite.list";
Dir::Etc::SourceParts "-";
Dir::State::Lists "$scratch/lists";
Dir::State::status "$scratch/installed";
Dir::Cache "$scratch";
APT::Sandbox::User "$(id -un)";
CONF
  apt_get update || fail "cannot read the suite $2; if a key is missing, update debian-archive-keyring"
}

# scummvm_source SUITE
# Downloads the suite's archive of ScummVM's source into $scratch, and goes there.
scummvm_source() {
  private_apt deb-src "$1"
  cd "$scratch" || exit
  apt_get source --download-only --tar-only scummvm
}

apt_get() {
  apt-get -qq --config-file "$scratch/apt.conf" "$@" >&2
}
