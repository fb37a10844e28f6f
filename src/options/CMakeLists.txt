froom_layer(options)
