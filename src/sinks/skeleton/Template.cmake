# embed_skeleton_template(TARGET) compiles the fixed part of a skeleton into TARGET.
function(embed_skeleton_template target)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/skeleton.c.in)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} template)
    file(CONFIGURE OUTPUT skeleton_template.cpp @ONLY CONTENT [[
#include "sinks/skeleton/template.hpp"

const std::string_view froom::sinks::skeleton::c_template = R"froom(@template@)froom";
]])
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/skeleton_template.cpp)
endfunction()
