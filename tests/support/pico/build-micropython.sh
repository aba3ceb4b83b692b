#!/bin/bash
# Builds MicroPython for the Pico from the upstream tarballs in Debian 13's source packages.
# Usage: build-micropython.sh FOLDER. Leaves firmware.bin and firmware.elf there; needs no root.
set -euo pipefail

out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# apt gets lists of its own, on the mirror that this system uses, so the system's are left alone.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p)
mkdir -p lists/partial cache/archives/partial
echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > sources.list
private=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
         -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
apt-get "${private[@]}" update
apt-get "${private[@]}" source --download-only micropython pico-sdk tinyusb mbedtls

unpack() {
    mkdir -p "$2"
    tar --extract --strip-components=1 --directory "$2" --file "$(ls "$1"_*.orig.tar.* | grep -v '\.asc$')"
}
unpack micropython src
for library in pico-sdk tinyusb mbedtls; do
    unpack "$library" "src/lib/$library"
done
touch src/lib/micropython-lib/README.md  # only its presence is checked
# TLS as a Pico W has it, so that its heap can be measured.
echo '#define MICROPY_PY_SSL (1)' >> src/ports/rp2/boards/RPI_PICO/mpconfigboard.h

cat > manifest.py <<'MANIFEST'
freeze("$(PORT_DIR)/modules")
include("$(MPY_DIR)/extmod/asyncio")
MANIFEST
make -C src/mpy-cross -j"$(nproc)"
cmake -S src/ports/rp2 -B build -DMICROPY_BOARD=RPI_PICO -DMICROPY_FROZEN_MANIFEST="$work/manifest.py" \
    -DPICO_NO_PICOTOOL=1 -DPICO_BUILD_DOCS=0
make -C build -j"$(nproc)"
cp build/firmware.{bin,elf} "$out"
