pkg_check_modules(TomlPlusPlus REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
froom_layer(pipeline PkgConfig::RE2 PkgConfig::TomlPlusPlus)
