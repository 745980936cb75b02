"""Named numbers as answers. `step` is the shape that kinds build on."""
