from ..runner.config import Table


class CheckSettings(Table):
    pass


def install(rt, settings):
    pass
