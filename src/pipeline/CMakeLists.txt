froom_layer(pipeline PkgConfig::RE2 tomlplusplus::tomlplusplus)
