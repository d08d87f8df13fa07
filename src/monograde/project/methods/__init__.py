"""The methods of `Project`, a class for each kind of job."""
