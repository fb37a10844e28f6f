find_package(ZLIB REQUIRED)
pkg_check_modules(Isal REQUIRED IMPORTED_TARGET libisal)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
froom_layer(sinks HDF5::HDF5 ZLIB::ZLIB PkgConfig::Isal)
target_include_directories(froom_sinks SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

include(report/Page.cmake)
embed_report_page(froom_sinks)
