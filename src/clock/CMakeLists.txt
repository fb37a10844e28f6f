froom_layer(clock)
