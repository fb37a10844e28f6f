file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(froom-mpi ${sources} $<TARGET_OBJECTS:froom_options>)
target_include_directories(froom-mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(froom-mpi PRIVATE froom::froom Boost::program_options fmt::fmt)
