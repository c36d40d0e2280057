def schedule_tools(rt):
    return []
