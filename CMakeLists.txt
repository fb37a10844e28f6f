cmake_minimum_required(VERSION 3.22)
project(
    froom-mpi
    VERSION 1.1.0
    DESCRIPTION "Merges OTF2 archives and other performance logs in parallel"
    LANGUAGES C CXX)

option(FROOM_BUILD_TESTS "Build the tests and the benchmark" OFF)
option(FROOM_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(GNUInstallDirs)
include(Dependencies)
include(Targets)

add_subdirectory(src)
add_subdirectory(apps/froom-mpi)
include(Install)

if(FROOM_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
