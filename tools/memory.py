def memory_tools(rt, settings):
    return []
