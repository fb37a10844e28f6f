froom_layer(operators PkgConfig::RE2 PkgConfig::RapidJSON)
# The iterator class of RapidJSON 1.1 has comparisons that are ambiguous in C++20.
target_compile_definitions(froom_operators PRIVATE RAPIDJSON_NOMEMBERITERATORCLASS)
