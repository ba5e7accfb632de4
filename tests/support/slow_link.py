"""A TCP relay with the delay and the bandwidth of a registry in the same region.

slow_link.py PORT TARGET-PORT. docs/performance.md says where the figures come from.
"""

import asyncio
import sys
import time

SECONDS_PER_REQUEST, BYTES_PER_SECOND_EACH, BYTES_PER_SECOND_IN_ALL = 0.05, 15e6, 60e6


class Limit:
    def __init__(self, bytes_per_second):
        self.bytes_per_second, self.busy_until = bytes_per_second, 0

    def book(self, size):
        """The seconds to wait. Up to 20 ms are made up for, since a sleep lasts too long."""
        now = time.monotonic()
        self.busy_until = max(self.busy_until, now - 0.02) + size / self.bytes_per_second
        return self.busy_until - now


async def relay(reader, writer, seconds_for):
    try:
        while data := await reader.read(1 << 18):
            await asyncio.sleep(seconds_for(len(data)))
            writer.write(data)
            await writer.drain()
    except ConnectionError:
        pass
    writer.close()


async def main(port, target_port):
    shared = Limit(BYTES_PER_SECOND_IN_ALL)

    async def serve(from_client, to_client):
        own = Limit(BYTES_PER_SECOND_EACH)
        from_server, to_server = await asyncio.open_connection("127.0.0.1", target_port,
                                                               limit=1 << 18)
        await asyncio.gather(
            relay(from_client, to_server, lambda size: SECONDS_PER_REQUEST),
            relay(from_server, to_client, lambda size: max(own.book(size), shared.book(size))))
    await (await asyncio.start_server(serve, "0.0.0.0", port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
