"""The project as a screen shows it: cases, pages of rows and pictures."""

from monograde.project.methods.base import Opened


class Viewing(Opened):
    pass
