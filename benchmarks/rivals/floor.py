"""The least that a bot can do: pass each message through the model. No memory, tools or access control."""

import os

import httpx
from telegram.ext import Application, MessageHandler, filters

LIMITS = httpx.Limits(max_keepalive_connections=1)  # httpx searches its idle connections at every request
model = httpx.AsyncClient(base_url=os.environ["MODEL_URL"], timeout=60, limits=LIMITS)


async def answer(update, _):
    body = {"model": "fake-model", "messages": [{"role": "user", "content": update.message.text}]}
    response = await model.post("/chat/completions", json=body)
    await update.message.reply_text(response.json()["choices"][0]["message"]["content"])


builder = Application.builder().token(os.environ["TOKEN"]).base_url(os.environ["BOT_API"])
application = builder.concurrent_updates(True).build()
application.add_handler(MessageHandler(filters.TEXT, answer))
application.run_polling()
