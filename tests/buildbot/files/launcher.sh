#!/bin/sh
# A commit breaks or changes a case by a rule in faults.sed that makes ScummVM play another movie.
here=$(dirname "$0")
for argument; do
  shift
  case $argument in
    --start-movie=*) argument=$(echo "$argument" | sed -f "$here/faults.sed") ;;
  esac
  set -- "$@" "$argument"
done
exec "$here/real/scummvm" "$@"
