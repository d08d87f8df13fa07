"""What a change of table or spec would do, before it is made."""

from monograde.project.methods.base import Opened


class Mending(Opened):
    pass
