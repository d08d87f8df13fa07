from . import deals as deals
from . import imports as imports
from . import merge as merge
