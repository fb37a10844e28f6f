froom_layer(operators PkgConfig::RE2)
