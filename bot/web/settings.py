from ...runner.config import Table


class ConsoleSettings(Table):
    pass


class WebhookSettings(Table):
    pass
