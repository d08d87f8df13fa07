from .editions.decisions import is_decision_table as is_decision_table
from .log.casebook import Casebook as Casebook
from .project import Project as Project
from .project import StaleError as StaleError
