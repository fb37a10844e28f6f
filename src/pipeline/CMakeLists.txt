froom_layer(pipeline PkgConfig::RapidJSON)
