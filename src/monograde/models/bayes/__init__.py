"""The probabilistic monotone model behind `MonotoneClassifier` and the `auto` strategy.

A row's score is a positive sum of rising features (`basis`), standardised over the whole pool. Cut
points and noise turn the score into a grade (`prior`, `likelihood`). `fitting` finds the likeliest
parameters, adds the features that the answers call for (`growth`), and draws from the posterior.
`predictor` joins those draws with the bounds. Nothing here needs scikit-learn.
"""
