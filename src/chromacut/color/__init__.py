"""The mathematics of colour, on plain arrays of RGB in 0..1."""
