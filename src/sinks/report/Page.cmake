# embed_report_page(TARGET) puts the style and the scripts into the template, and compiles the result into TARGET.
function(embed_report_page target)
    set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(scripts data format dom pointing axis inputs timeline cause comparison iterations phases activities rectangles metrics machine
                anomalies traffic hotspots main)
    list(TRANSFORM scripts REPLACE ".+" "${folder}/page/\\0.js")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/page/page.html ${folder}/page/style.css ${scripts})

    file(READ ${folder}/page/page.html template)
    file(READ ${folder}/page/style.css style)
    set(script "")
    foreach(path IN LISTS scripts)
        file(READ ${path} text)
        # A compiler need not take a literal of over 64 KiB, so each script ends one.
        string(APPEND script "${text}\n)froom\", R\"froom(")
    endforeach()

    string(REGEX REPLACE "@data@.*" "" before_data "${template}")
    string(REGEX REPLACE ".*@data@" "" after_data "${template}")
    string(CONFIGURE "${before_data}" before_data @ONLY)
    string(CONFIGURE "${after_data}" after_data @ONLY)
    configure_file(${folder}/page.cpp.in report_page.cpp @ONLY)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
endfunction()
