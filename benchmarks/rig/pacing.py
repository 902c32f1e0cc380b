"""A step that slows a scripted reply."""

import time
from socket import socket

from tests.model_server import Pause


class Delay(Pause):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def hold(self, connection: socket) -> None:
        time.sleep(self.seconds)
