"""`--list-devices`"""

import argparse
import sys

from disfl_stream.inputs.microphone import find_microphone, list_devices


def run(options: argparse.Namespace) -> int:
    find_microphone("")  # says what to do if there is none
    for number, device in enumerate(list_devices()):
        print(f"{number:2}  {device.name}")
    if sys.platform == "win32":
        print("\nFor --system-audio:")
        for number, device in enumerate(list_devices(outputs=True)):
            print(f"{number:2}  {device.name}")
    return 0
