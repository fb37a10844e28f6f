file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(froom-mpi ${sources})
target_link_libraries(froom-mpi PRIVATE froom::froom Boost::program_options)
