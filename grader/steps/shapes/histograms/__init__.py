"""Histograms as answers, whether drawn or typed. `step` is the shape that kinds build on."""
