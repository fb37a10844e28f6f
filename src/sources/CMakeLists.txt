froom_layer(sources Boost::iostreams HDF5::HDF5 PkgConfig::RapidJSON PkgConfig::RE2)
