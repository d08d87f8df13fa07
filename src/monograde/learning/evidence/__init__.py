"""What the answers say: the log, its answers as points, their bounds and their clashes."""
