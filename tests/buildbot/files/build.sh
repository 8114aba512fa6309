# Stands in for compiling: the build is real ScummVM behind this commit's launcher.
set -eu
if [ -e engines/director/error ]; then echo "error: expected ';'" >&2; exit 1; fi
# As `make | tee log` does, when make fails.
if [ -e engines/director/hidden-error ]; then exit 0; fi
while [ -e "@DIR@/hold-$(git rev-parse HEAD)" ]; do sleep 0.1; done
rm -rf dist
mkdir dist
ln -s "@ENGINE@" dist/real
install -m 755 engines/director/launcher.sh dist/scummvm
cp engines/director/faults.sed dist
cp -r engines/director/lingo/tests dist/lingo
