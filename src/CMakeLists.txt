set(layers model options io parallel otf2 unify clock analysis operators sources tables sinks pipeline)
foreach(layer IN LISTS layers)
    add_subdirectory(${layer})
endforeach()
list(TRANSFORM layers PREPEND froom_)

# The library exports only what include/froom declares.
add_library(froom SHARED)
add_library(froom::froom ALIAS froom)
target_link_libraries(froom PUBLIC MPI::MPI_CXX PRIVATE ${layers})
target_include_directories(froom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(froom PUBLIC cxx_std_20)
set_target_properties(froom PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The same code with its insides open, for the tests and the benchmark.
add_library(froom_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(froom_internal PUBLIC ${layers})
# Its headers and the libraries that it needs, without its objects.
add_library(froom_needs INTERFACE)
target_link_libraries(froom_needs INTERFACE ${layers})
