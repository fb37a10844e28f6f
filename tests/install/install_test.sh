#!/bin/bash
# The checks of scripts/check-install that need neither git nor a second build.
for program in eztrace otf2-print man dpkg-shlibdeps file /usr/share/lmod/lmod/libexec/lmod; do
    if ! command -v $program >/dev/null; then
        echo "skipped: needs $program"
        exit 77
    fi
done
exec "$(dirname "$0")/../../scripts/check-install" "$FROOM_BUILD" tree deb
