"""Networks, their input features, the model file and the shipped weights."""
