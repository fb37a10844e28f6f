"""Spack cannot be run here, but its recipe must at least name every library that the build needs on Debian."""

import re
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
# Where a name is not just Debian's without "lib", its number and "-dev".
SPACK_NAMES = {"otf2-trace": "otf2", "openmpi": "mpi", "boost-program-options": "boost", "utfcpp": "utf8cpp",
               "howardhinnant-date": "date", "zlib1g": "zlib-api", "isal": "isa-l"}

[build] = re.findall(r'\[build\]="([^"]*)"', (SCRIPTS / "install-packages").read_text())
libraries = re.findall(r"(?:lib)?(\S+)-dev\b", build)
recipe = (SCRIPTS / "package/spack_repo/froom/packages/froom_mpi/package.py").read_text()
named = set(re.findall(r'(?:depends_on\(|resource\(name=)"(?:lib)?([\w-]+)', recipe))
missing = [name for name in libraries if not {SPACK_NAMES.get(name, name), name.rstrip("0123456789")} & named]
assert libraries and not missing, f"the Spack recipe lacks {missing}"
