"""The model of numbers.

A *surface* gives each case a height, by a formula that rises with every ordered column whatever its
parameters are (`heights`). `inputs` puts the columns on the scales that it reads, and `marks` does
so for the answers. `forms` says which surfaces are plausible. `descent` fits one, `search` fits one
of each form, and `fit` averages them by their evidence.
"""
