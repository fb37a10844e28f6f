# The programs that scripts/benchmark runs beside froom-mpi. They share no code with it, so they also check it.
add_executable(froom-generate generate.cpp archive.cpp location_files.cpp text_logs.cpp)
target_link_libraries(froom-generate PRIVATE Boost::program_options)
add_executable(froom-plain-loop plain_loop.cpp)

foreach(program froom-generate froom-plain-loop)
    target_link_libraries(${program} PRIVATE OTF2::OTF2 fmt::fmt)
endforeach()
# A baseline built without optimisation would flatter every ratio.
target_compile_options(froom-plain-loop PRIVATE -O2)

add_library(froom-slow-files MODULE slow_files.cpp)
target_link_libraries(froom-slow-files PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(froom-slow-files PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY
                                                                                ${PROJECT_BINARY_DIR}/lib)
