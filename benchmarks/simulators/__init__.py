"""Learning from simulators, beside kriging."""
