# Finds OTF2 through otf2-config or pkg-config, or under OTF2_ROOT, and defines OTF2::OTF2.
# The flags that otf2-config prints serve only as hints: Debian's names a library that it does not ship.
find_program(OTF2_CONFIG otf2-config)
set(otf2_hints)
if(OTF2_CONFIG)
    execute_process(COMMAND ${OTF2_CONFIG} --cflags OUTPUT_VARIABLE otf2_cflags ERROR_QUIET)
    execute_process(COMMAND ${OTF2_CONFIG} --ldflags OUTPUT_VARIABLE otf2_ldflags ERROR_QUIET)
    string(REGEX MATCHALL "-[IL][^ \n]+" otf2_hints "${otf2_cflags} ${otf2_ldflags}")
    list(TRANSFORM otf2_hints REPLACE "^-[IL]" "")
endif()
pkg_check_modules(PC_OTF2 QUIET otf2)

find_path(OTF2_INCLUDE_DIR otf2/otf2.h HINTS ${otf2_hints} ${PC_OTF2_INCLUDE_DIRS})
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 open_trace_format2 NAMES_PER_DIR
             HINTS ${otf2_hints} ${PC_OTF2_LIBRARY_DIRS})
if(OTF2_INCLUDE_DIR)
    file(STRINGS ${OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h otf2_version_line REGEX "define +OTF2_VERSION ")
    string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" OTF2_VERSION "${otf2_version_line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OTF2 REQUIRED_VARS OTF2_LIBRARY OTF2_INCLUDE_DIR VERSION_VAR OTF2_VERSION)

if(OTF2_FOUND AND NOT TARGET OTF2::OTF2)
    add_library(OTF2::OTF2 UNKNOWN IMPORTED)
    set_target_properties(OTF2::OTF2 PROPERTIES IMPORTED_LOCATION ${OTF2_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${OTF2_INCLUDE_DIR})
endif()
