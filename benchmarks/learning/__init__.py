"""How much the default learner gets from few answers, beside its rivals."""
