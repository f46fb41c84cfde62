"""Runs a real mosquitto on loopback."""

import json
import socket
import subprocess
from collections import defaultdict

import paho.mqtt.client as mqtt
from serving import free_port, program, wait_for


class Broker:
    def __init__(self, folder):
        self.port, self.config = free_port(), folder / "mosquitto.conf"
        self.config.write_text(f"allow_anonymous true\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n")
        self.flags = ["--mqtt", f"127.0.0.1:{self.port}", "--mqtt-topic"]
        self.received = defaultdict(list)

    def restart_with(self, lines):
        self.stop()
        self.config.write_text(self.config.read_text() + lines)
        self.start()

    def start(self):
        self.process = subprocess.Popen([program("mosquitto"), "-c", self.config], stderr=subprocess.DEVNULL)
        wait_for(self.is_up)
        subscribed = []
        self.client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        self.client.on_message = lambda _, __, got: self.received[got.topic].append(json.loads(got.payload))
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.connect("127.0.0.1", self.port)
        self.client.subscribe("starmesh/#", qos=1)
        self.client.loop_start()
        wait_for(lambda: subscribed)

    def is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.client.disconnect()
        self.client.loop_stop()
        self.process.terminate()
        self.process.wait()

    def publish(self, topic, payload, **options):
        return self.client.publish(topic, json.dumps(payload), qos=1, **options)

    def take(self, topic, count):
        wait_for(lambda: len(self.received[topic]) >= count)
        return self.received[topic]


def subscribed(server, times=1):
    wait_for(lambda: len(server.logged("subscribed")) >= times)
    return server
