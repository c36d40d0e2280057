from .runtime import Runtime


async def offer_ownership(rt: Runtime) -> None:
    pass
