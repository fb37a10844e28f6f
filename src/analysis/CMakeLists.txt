froom_layer(analysis)
