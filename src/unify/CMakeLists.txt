froom_layer(unify)
