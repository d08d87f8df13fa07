"""What leaves a project: the export, rules, the scorecard in each form, and the report."""
