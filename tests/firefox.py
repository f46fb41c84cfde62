"""Starts the system's Firefox for Playwright, and relays WebDriver BiDi between the two.

Playwright follows Firefox's newest release, and Debian has the ESR. `caught_up` makes up for what that lacks.
"""

import asyncio
import json
import re
import sys

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

READY = "WebDriver BiDi listening on "
LARGE = {"max_size": None, "compression": None, "ping_interval": None}


def caught_up(message):
    if message.get("error") == "unknown command" and message["message"] == "emulation.setMediaFeaturesOverride":
        return {"type": "success", "id": message["id"], "result": {}}
    if message.get("method", "").startswith("browsingContext.download"):
        message["params"].setdefault("download", message["params"]["url"])
    return message


async def main(*command):
    firefox = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)

    async def relay(playwright):
        async with connect(f"{address}/session", proxy=None, open_timeout=120, **LARGE) as browser:

            async def commands():
                async for text in playwright:
                    await browser.send(text)

            sending = asyncio.create_task(commands())
            async for text in browser:
                await playwright.send(json.dumps(caught_up(json.loads(text))))
            sending.cancel()

    async with serve(relay, "127.0.0.1", 0, **LARGE) as server:
        async for line in firefox.stderr:
            text = line.decode(errors="replace")
            if found := re.match(READY + r"(\S+)", text):
                address, text = found[1], f"{READY}ws://127.0.0.1:{server.sockets[0].getsockname()[1]}\n"
            print(text, end="", file=sys.stderr, flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
