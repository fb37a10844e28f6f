froom_layer(parallel)
