# Preloaded into froom-mpi by the Python tests here.
add_library(fault_shim MODULE fault_shim.cpp)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
# Fortified headers define some of the same functions inline.
target_compile_options(fault_shim PRIVATE -U_FORTIFY_SOURCE)
set_target_properties(fault_shim PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY
                                                                          ${PROJECT_BINARY_DIR}/lib)
