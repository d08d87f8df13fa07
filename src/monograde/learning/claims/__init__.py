"""What a learner says of itself, of the columns and of the graders. Each is benchmarked."""
