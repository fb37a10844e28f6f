froom_layer(tables)
