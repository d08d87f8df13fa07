from .errors import MonogradeError as MonogradeError
from .handover.scorecard import Scorecard as Scorecard
from .learning import Learner as Learner
from .project import Project as Project
from .tables import Spec as Spec
