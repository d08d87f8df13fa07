"""A policy that is learned part by part. Each part is a flat `Learner` on a table of its own."""
