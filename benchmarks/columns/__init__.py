"""Formulas, best ranges and blanks, on made-up policies over real rows."""
