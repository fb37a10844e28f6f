# The example, against the shared library alone: whatever it needs must be public and exported.
add_executable(mark-waits ${PROJECT_SOURCE_DIR}/docs/examples/library/mark_waits.cpp)
target_link_libraries(mark-waits PRIVATE froom::froom)

add_executable(written-for-1.0 written_for_1_0.cpp)
target_link_libraries(written-for-1.0 PRIVATE froom::froom)
