"""Files, in and out."""

import json
from contextlib import suppress

import aiohttp
from cachetools import FIFOCache
from yarl import URL

from .. import Attachment, File, Inbox, NotSent, Place, PlatformRefused
from .api import Api, Json

_TRANSFER = aiohttp.ClientTimeout(total=600, sock_connect=10, sock_read=60)


class Files:
    def __init__(self, api: Api, inbox: Inbox, saved: dict[str, str]) -> None:
        self._api, self._inbox = api, inbox
        # A file's message takes no metadata, so the file's id is noted under the key of its send.
        self.uploads = FIFOCache[str, str](100)
        self.uploads.update(json.loads(saved.get("uploads", "{}")))

    async def upload(self, place: Place, file: File, key: str = "") -> str:
        if not file.data:
            raise PlatformRefused(f"{file.name} is empty, and Slack takes no empty file")
        api = self._api
        try:
            slot = await api.call("files.getUploadURLExternal", filename=file.name, length=len(file.data))
            request = api.http.post(
                slot["upload_url"], data=file.data, proxy=api.client.proxy, timeout=_TRANSFER
            )
            async with request as response:
                if not response.ok:
                    raise NotSent(f"Slack did not take the file: HTTP {response.status}")
            if key:
                self.uploads[key] = slot["file_id"]
                await self._inbox.save("uploads", json.dumps(dict(self.uploads)))
        except (OSError, aiohttp.ClientError) as error:  # nobody sees the file before the last step
            raise NotSent(f"The upload to Slack failed: {type(error).__name__}") from error
        await api.call(
            "files.completeUploadExternal",
            files=[{"id": slot["file_id"], "title": file.name}],
            channel_id=place.chat,
            thread_ts=place.thread or None,
        )
        return str(slot["file_id"])

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        too_large = PlatformRefused(f"{attachment.name} is larger than {limit:,} bytes")
        file = (await self._api.call("files.info", file=attachment.ref))["file"]
        if file.get("size", 0) > limit:
            raise too_large
        client, url = self._api.client, URL(file.get("url_private_download", ""))
        if not may_have_token(url, URL(client.base_url)):
            raise PlatformRefused(f"{attachment.name} is not stored in Slack")
        headers = {"Authorization": f"Bearer {client.token}"}
        # Some files redirect to a signed address. aiohttp takes the token to no other origin.
        async with self._api.http.get(
            url, headers=headers, proxy=client.proxy, timeout=_TRANSFER
        ) as response:
            if response.status == 429 or response.status >= 500:
                raise NotSent(f"Slack did not serve {attachment.name}: HTTP {response.status}")
            may_be_html = file.get("filetype") == "html" and not response.history
            sign_in_page = response.content_type == "text/html" and not may_be_html
            if response.status != 200 or sign_in_page:
                raise PlatformRefused(f"Slack gives no access to {attachment.name}")
            data = bytearray()
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > limit:
                    raise too_large
        return bytes(data)


async def describe(api: Api, file: Json) -> Json:
    """In a Slack Connect channel, an event gives a file's id but not its name or type."""
    if file.get("file_access") == "check_file_info":
        with suppress(PlatformRefused):  # downloading it will say why
            file = (await api.call("files.info", file=file["id"]))["file"]
    return file


def may_have_token(url: URL, api: URL) -> bool:
    """A shared link's address is chosen by whoever shared it."""
    origin = url.scheme, url.host, url.port
    return origin in (("https", "files.slack.com", 443), (api.scheme, api.host, api.port))
