"""`sokuri demo`, and the model-written messages that it sends."""
