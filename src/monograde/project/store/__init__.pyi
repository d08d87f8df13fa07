from .contents import Settings as Settings
from .contents import Store as Store
from .files import already_there as already_there
from .files import create as create
from .files import is_project as is_project
from .files import roll_back as roll_back
from .files import transaction as transaction
from .schema import FORMAT as FORMAT
