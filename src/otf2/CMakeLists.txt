froom_layer(otf2)
