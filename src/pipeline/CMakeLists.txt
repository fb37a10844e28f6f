froom_layer(pipeline)
