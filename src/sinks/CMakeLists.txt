froom_layer(sinks Boost::iostreams HDF5::HDF5)
