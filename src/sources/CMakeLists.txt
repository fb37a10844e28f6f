pkg_check_modules(Compression REQUIRED IMPORTED_TARGET zlib libzstd liblz4 libxxhash)
froom_layer(sources PkgConfig::Compression HDF5::HDF5 PkgConfig::RE2 utf8cpp)
