find_package(date REQUIRED CONFIG)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
froom_layer(model date::date-tz PkgConfig::xxHash PkgConfig::RE2 utf8cpp)
