// Keeps the layer from being empty.
