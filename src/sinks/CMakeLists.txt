find_package(ZLIB REQUIRED)
froom_layer(sinks Boost::iostreams HDF5::HDF5 ZLIB::ZLIB)
