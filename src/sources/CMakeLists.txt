pkg_check_modules(Compression REQUIRED IMPORTED_TARGET zlib libzstd liblz4 libxxhash)
find_package(SQLite3 3.31 REQUIRED)
froom_layer(sources SQLite::SQLite3 PkgConfig::Compression HDF5::HDF5 PkgConfig::RE2 utf8cpp)
