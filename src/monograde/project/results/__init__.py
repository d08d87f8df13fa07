"""What is made from a project without changing it."""
