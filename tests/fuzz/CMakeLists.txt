# Each NAME_fuzz.cpp is a libFuzzer target, which scripts/fuzz builds and runs. Other builds only compile them.
option(FROOM_FUZZ "Link the fuzz targets with libFuzzer; the preset 'fuzz' sets the compiler and its flags" OFF)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
add_custom_target(fuzzers)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    if(FROOM_FUZZ)
        add_executable(${name} ${source})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${name} OBJECT ${source})
        target_compile_options(${name} PRIVATE ${test_optimisation})
    endif()
    add_dependencies(fuzzers ${name})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)

    # Instrumented code is slow to build, so a target links only the layers that its own file includes from.
    file(STRINGS ${source} layers REGEX "^#include \"(otf2|sources|parallel|clock)/")
    list(TRANSFORM layers REPLACE "^#include \"([a-z0-9]+)/.*" "froom_\\1")
    list(REMOVE_DUPLICATES layers)
    target_link_libraries(${name} PRIVATE ${layers} froom_model froom_io)
endforeach()
