find_package(ZLIB REQUIRED)
froom_layer(sinks HDF5::HDF5 ZLIB::ZLIB)

include(report/Page.cmake)
embed_report_page(froom_sinks)
