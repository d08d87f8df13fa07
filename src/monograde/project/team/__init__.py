"""Graders who work apart: their sheets, their projects, and how far they agree."""
