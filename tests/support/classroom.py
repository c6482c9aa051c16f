"""A monitor on a thread, and stations' material."""

import asyncio
import threading
from contextlib import contextmanager

from cpsjt.telemetry.broker import Broker
from cpsjt.telemetry.ledger import Ledger
from cpsjt.telemetry.monitor import Monitor
from tests.support.waiting import wait_until


@contextmanager
def monitoring(url, out, on_message=lambda topic, payload: None, console=None):
    monitor, done = Monitor(Broker.from_url(url), Ledger(out)), threading.Event()
    take = monitor.board.take
    monitor.board.take = lambda topic, payload, now_s: (
        take(topic, payload, now_s),
        on_message(topic, payload),
    )

    async def listen():
        listening = asyncio.gather(monitor.listen(), *([monitor.show(console)] if console else []))
        await asyncio.to_thread(done.wait)
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)

    thread = threading.Thread(target=asyncio.run, args=[listen()])
    thread.start()
    try:
        wait_until(lambda: monitor.problem is None)
        yield monitor
    finally:
        done.set()
        thread.join()
