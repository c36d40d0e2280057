from .config import Table


class MemorySettings(Table):
    pass
