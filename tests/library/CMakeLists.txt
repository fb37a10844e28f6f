# The example, against the shared library alone: whatever it needs must be public and exported.
add_executable(mark-waits ${PROJECT_SOURCE_DIR}/docs/examples/library/mark_waits.cpp)
target_link_libraries(mark-waits PRIVATE froom::froom)
