"""Reading a model of the programs DEXi and DEXiWin: a tree of attributes, and their tables."""

from monograde.tables.dexi.functions import Function
from monograde.tables.dexi.model import DexiModel, read_dexi

__all__ = ["DexiModel", "Function", "read_dexi"]
