from ..runner.config import Table


class EmailSettings(Table):
    pass


class EmailChannel:
    pass
