cmake_minimum_required(VERSION 3.22)
project(mark-waits LANGUAGES C CXX)

find_package(froom 1.0 REQUIRED)

add_executable(mark-waits mark_waits.cpp)
target_link_libraries(mark-waits PRIVATE froom::froom)
