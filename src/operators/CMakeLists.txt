froom_layer(operators PkgConfig::RE2 PkgConfig::RapidJSON)
