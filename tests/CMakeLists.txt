# Each folder with *_test.cpp files becomes one program, and each *_test.py or *_test.sh one test.
option(FROOM_UNIT_TESTS "Build the C++ tests, which have the label 'unit', and not only the scripts' tools" ON)
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
# Debian's Python modules are installed for the system's interpreter, which need not be the first on PATH.
find_program(FROOM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(FROOM_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Public sample files; tests that need them skip without")
set(FROOM_OPTIMISED_BUILD "" CACHE PATH "Another build, against whose library and program the C++ tests also run")

# Tests are compiled far more often than they are slow.
set(test_flags -O0)
if(FROOM_OPTIMISED_BUILD)
    # One object then serves both libraries, and takes half the time to compile.
    list(APPEND test_flags -fno-sanitize=address,undefined)
endif()
add_custom_target(unit_tests)
add_custom_target(optimised_tests)

# A linker takes the first copy of an inline function. So the library comes before the tests, and they get its copies,
# which are instrumented or optimised.
function(froom_link_tests program library)
    target_link_options(${program} PRIVATE LINKER:--whole-archive,${library},--no-whole-archive)
    set_property(TARGET ${program} PROPERTY LINK_DEPENDS ${library})
    target_link_libraries(${program} PRIVATE froom_test_support)
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(froom_test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_include_directories(froom_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(froom_test_support PUBLIC froom_needs GTest::gmock GTest::gtest_main)
target_compile_options(froom_test_support PRIVATE ${test_flags})
target_compile_definitions(froom_test_support PRIVATE FROOM_PROGRAM="$<TARGET_FILE:froom-mpi>"
                                                      FROOM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(froom_test_support froom-mpi froom_internal)

file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} LIST_DIRECTORIES true CONFIGURE_DEPENDS *)
foreach(folder IN LISTS folders)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    if(sources AND FROOM_UNIT_TESTS)
        add_executable(${folder}_test ${sources})
        froom_link_tests(${folder}_test $<TARGET_FILE:froom_internal>)
        target_compile_options(${folder}_test PRIVATE ${test_flags})
        add_dependencies(unit_tests ${folder}_test)
    endif()
    if(TARGET ${folder}_test AND NOT FROOM_OPTIMISED_BUILD)
        gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit)
    elseif(TARGET ${folder}_test)
        # One process for all its tests, since a sanitized program takes longer to start than most of them to run.
        add_test(NAME ${folder}/sanitized COMMAND ${folder}_test --gtest_brief=1)
        set_tests_properties(${folder}/sanitized PROPERTIES LABELS unit)

        add_executable(${folder}_optimised EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${folder}_test>)
        froom_link_tests(${folder}_optimised ${FROOM_OPTIMISED_BUILD}/src/libfroom_internal.a)
        target_link_options(${folder}_optimised PRIVATE -fno-sanitize=all)
        add_dependencies(optimised_tests ${folder}_optimised)
        add_test(NAME ${folder}/optimised COMMAND ${folder}_optimised --gtest_brief=1)
        set(environment FROOM=${FROOM_OPTIMISED_BUILD}/bin/froom-mpi FROOM_TEST_MPI=1)
        set_tests_properties(${folder}/optimised PROPERTIES LABELS optimised ENVIRONMENT "${environment}")
    endif()

    # A script finds what it needs in its environment, and exits with 77 to be skipped.
    file(GLOB scripts CONFIGURE_DEPENDS ${folder}/*_test.py ${folder}/*_test.sh)
    foreach(script IN LISTS scripts)
        get_filename_component(name ${script} NAME_WE)
        if(script MATCHES "\\.py$")
            add_test(NAME ${folder}/${name} COMMAND ${FROOM_PYTHON} -B ${script})
        else()
            add_test(NAME ${folder}/${name} COMMAND bash ${script})
        endif()
        set(environment FROOM=$<TARGET_FILE:froom-mpi> FROOM_BUILD=${PROJECT_BINARY_DIR} FROOM_SHARED=${FROOM_SHARED}
                        FROOM_MPIEXEC=${MPIEXEC_EXECUTABLE} PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support)
        set_tests_properties(${folder}/${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
    endforeach()

    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
