froom_layer(io)
