# `cpack` makes the .deb, and `cpack --config CPackSourceConfig.cmake` the source tarball.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The froom-mpi developers" CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "It joins the traces of separate runs, job steps and tools into one OTF2
archive, under MPI or alone. The package holds the program, the C++ library
with its headers, and the scripts that merge after a Slurm job.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, bash-completion")
if(FROOM_USES_OPEN_MPI)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libopenmpi-dev")
else()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpich)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libmpich-dev")
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION})
# Only the project's own top-level entries are packed, whatever else lies in the checkout.
file(GLOB CPACK_SOURCE_IGNORE_FILES LIST_DIRECTORIES true ${PROJECT_SOURCE_DIR}/*)
set(own_folders "apps|docs|include|scripts|slurm|src|tests|[.]ci")
set(own_files "CMakeLists[.]txt|CMakePresets[.]json|LICENSE|[A-Z]+[.]md|[.](clang-[a-z]+|gitignore)")
list(FILTER CPACK_SOURCE_IGNORE_FILES EXCLUDE REGEX "/(${own_folders}|${own_files})$")
list(TRANSFORM CPACK_SOURCE_IGNORE_FILES REPLACE "[][.*+?^$()|\\]" "\\\\\\0")
list(TRANSFORM CPACK_SOURCE_IGNORE_FILES REPLACE "(.+)" "^\\1(/|$)")
list(APPEND CPACK_SOURCE_IGNORE_FILES /__pycache__/)

include(CPack)
