"""The Bayesian model behind `MonotoneClassifier` and the `auto` strategy.

A *policy* is one way in which a grader might work: points for each column, cut-offs on their sum,
and rules that override them (`policies`). `features` puts the columns on the scales that a policy
reads, and `prior` says which policies are plausible, as `stances` does for what they make of a
blank. `sampler` keeps a population of them, which the answers cull (`likelihood`) and `moves` vary.
`fit` lets the survivors vote. Nothing here needs scikit-learn.
"""
