import json
import sys

from websockets.sync.client import connect

url = sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:8765/rooms/main"
with connect(url) as socket:
    for message in socket:
        event = json.loads(message)
        if event["type"] == "caption" and event["done"] and event["settled"]:
            print(event["settled"], flush=True)
