# Spack's modules exist only inside Spack.
# mypy: ignore-errors

import os

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import conflicts, depends_on, license, resource, variant, version


class FroomMpi(CMakePackage):
    """Merges OTF2 archives and other performance logs in parallel."""

    # The source tarball, in the folder where Spack is called.
    url = f"file://{os.getcwd()}/froom-mpi-1.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("1.1.0")

    variant("srun_mpi", default="auto", values=("auto", "default", "pmi2", "pmix", "cray_shasta"), multi=False,
            description="The --mpi that the Slurm scripts give srun")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("mpi@3:")
    depends_on("otf2@3.0:")
    depends_on("hdf5")
    depends_on("boost+program_options")
    depends_on("fmt@9.1+pic")
    depends_on("date+tz+shared tzdb=system")
    depends_on("nlohmann-json@3.10:")
    # Release 4 renames the CMake target.
    depends_on("utf8cpp@3.2:3")
    # Spack's older releases install no pkg-config file.
    depends_on("re2@2023-09-01:+shared")
    depends_on("tomlplusplus")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("lz4")
    depends_on("sqlite@3.31:")
    depends_on("isa-l")
    # Spack has no recipe for it, and it is only headers.
    resource(name="protozero", git="https://github.com/mapbox/protozero.git", tag="v1.7.1", placement="protozero")

    conflicts("%gcc@:11", msg="froom-mpi needs GCC 12 or later")

    def cmake_args(self):
        srun_mpi = self.spec.variants["srun_mpi"].value
        return [
            self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx),
            self.define("OTF2_ROOT", self.spec["otf2"].prefix),
            self.define("PROTOZERO_INCLUDE_DIR", os.path.join(self.stage.source_path, "protozero", "include")),
            self.define("FROOM_SRUN_MPI", "" if srun_mpi == "default" else srun_mpi),
        ]
