"""The project as a screen shows it: values as the user wrote them, and sums of a bounded size."""
