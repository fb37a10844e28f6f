set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
                    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers)
# GCC 12 sees overlapping copies in plain std::string concatenation.
add_compile_options(-Wno-restrict -Wno-unknown-warning-option)
# Lets llrint, which corrects every timestamp, be one instruction.
add_compile_options(-fno-math-errno)
# In a unit as large as a layer, GCC would stop inlining even the comparison of two string views.
add_compile_options($<$<AND:$<CONFIG:Release>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:--param=inline-unit-growth=200>)
if(FROOM_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()

# froom_layer(NAME [LIBRARY...]) builds every source file beneath the current folder as one layer of the library.
function(froom_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(froom_${name} OBJECT ${sources})
    target_include_directories(froom_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(froom_${name} PUBLIC fmt::fmt nlohmann_json::nlohmann_json OTF2::OTF2 MPI::MPI_CXX Threads::Threads ${ARGN})
    target_compile_definitions(froom_${name} PRIVATE FROOM_VERSION="${PROJECT_VERSION}")
endfunction()
