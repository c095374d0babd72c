"""The command's options, and which mode they ask for."""

import argparse
from pathlib import Path
from typing import NoReturn

from disfl_stream.levels import Level
from disfl_stream.settings import TURN_PAUSE_S, Settings

PORT = 8765
FORMATS = ("text", "jsonl", "vtt", "srt", "brackets", "csv")
_EXAMPLES = """\
examples:
  disfl-stream --demo                      see it work on a clip
  disfl-stream --mic --output notes.txt    caption the microphone, and keep the transcript
  disfl-stream talk.mp4 --output talk.srt  subtitle a recording
  disfl-stream --text notes.txt            clean a transcript
  disfl-stream token ROOM                  print a room's links
  disfl-stream train --help                train a tagger
"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"disfl-stream: {message} (see --help)\n")


def add_address(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--host", help="the address to serve on (default 127.0.0.1)")
    parser.add_argument(
        "--port", type=int, default=PORT, help=f"the port (default {PORT}; 0 takes a free one)"
    )


def parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="disfl-stream",
        usage="%(prog)s [options] (--mic | --demo | --serve | FILE... | --text FILE...)",
        description="Live captions without the ums, stutters and false starts.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument_group("input").add_argument
    add("files", nargs="*", metavar="FILE", help="audio or video files, or folders; - is standard input")
    add("--mic", nargs="?", const="", metavar="DEVICE", help="caption a microphone")
    add("--system-audio", nargs="?", const="", metavar="DEVICE", help="caption what the computer plays")
    add("--demo", action="store_true", help="caption a clip of synthesised speech")
    add("--text", action="store_true", help="the files are transcripts to clean")
    add("--realtime", action="store_true", help="take a file at the pace it was spoken")
    add("--encoding", help="for raw audio: s16le, f32le, mulaw or alaw")
    add("--sample-rate", type=int, metavar="HZ", help="for raw audio (default 16000)")
    add(
        "--channels",
        metavar="N",
        help="for raw audio (default 1); `split` makes each channel of a file a speaker",
    )
    add(
        "--speaker",
        action="append",
        default=[],
        metavar="NAME",
        help="name a source; repeat for the next one",
    )
    add("--list-devices", action="store_true", help="list the sound devices")

    add = parser.add_argument_group("captions").add_argument
    add(
        "--level",
        choices=[level.value for level in Level],
        default="standard",
        help="how much is removed (default standard)",
    )
    add("--language", help="the spoken language (default en), a choice such as en,fr, or auto")
    add(
        "--keyterm",
        action="append",
        default=[],
        metavar="TERM",
        help="a name or term to spell right; repeatable",
    )
    add("--model", default="auto", help="auto (the default), a Whisper size, a Hugging Face name or a folder")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="where Whisper runs (default cpu)")
    add("--tagger", default="auto", help="auto, span-gcn, crf or a folder (default auto)")
    add("--turn-pause", type=float, default=TURN_PAUSE_S, metavar="S", help="the pause that ends a turn")

    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="of standard output (default text)")
    add(
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="save, in the extension's format; repeatable",
    )
    add(
        "--output-dir",
        type=Path,
        metavar="DIR",
        help="save each file's result here; finished files are skipped",
    )
    add("--stats", action="store_true", help="print each speaker's disfluencies per 100 words")
    add(
        "--send",
        action="append",
        default=[],
        metavar="URL",
        help="a Zoom or Teams caption address; repeatable",
    )
    add("--append", action="store_true", help="continue an --output that exists")
    add("--overwrite", action="store_true", help="replace an --output that exists")
    add("--prosody", action="store_true", help="give each word's pauses, energy, pitch and formants")
    add("--show-removed", action="store_true", help="in a terminal, strike removed words through")

    server = parser.add_argument_group("server")
    add = server.add_argument
    add(
        "--serve",
        action="store_true",
        help="take audio and words over websockets; a source above is room main",
    )
    add_address(server)
    add("--share", action="store_true", help="serve the local network, and print a link for it")
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="let a web page connect; repeatable",
    )
    add("--cert", type=Path, metavar="FILE", help="serve TLS with this certificate")
    add("--key", type=Path, metavar="FILE", help="the certificate's private key")
    add("--max-speakers", type=int, metavar="N", help="audio senders at once (default: what the CPU carries)")
    parser.add_argument("--version", action="store_true", help="print the version")

    options = parser.parse_intermixed_args(argv)
    if options.version:
        from importlib.metadata import version

        print(f"disfl-stream {version('disfl-stream')}")
        parser.exit()
    options.given_language, options.language = options.language, options.language or "en"
    options.mode = _mode(options, parser)
    return options


def settings_of(options: argparse.Namespace, is_live: bool = True) -> Settings:
    return Settings(
        language=options.language,
        model=options.model,
        device=options.device,
        tagger=options.tagger,
        prosody=options.prosody,
        keyterms=tuple(options.keyterm),
        turn_pause_s=options.turn_pause,
        is_live=is_live,
    )


def _mode(options: argparse.Namespace, parser: Parser) -> str:
    """The module that runs these options."""
    has_device = options.mic is not None or options.system_audio is not None
    options.serves = has_device or options.demo or options.serve or options.share
    if options.list_devices:
        return "devices"
    if has_device + options.demo + bool(options.files) > 1:
        parser.error("give one kind of source: --mic and --system-audio, --demo, or files")
    if options.append and options.overwrite:
        parser.error("--append and --overwrite exclude each other")
    if options.max_speakers is not None and options.max_speakers < 1:
        parser.error("--max-speakers must be at least 1")
    if options.key and not options.cert:
        parser.error("--key needs --cert")
    is_live = options.serves or options.realtime or (options.files == ["-"] and not options.text)
    if is_live and (options.output_dir or options.stats or options.channels == "split"):
        parser.error("--output-dir, --stats and --channels split are for files, not for a live source")
    if options.send and not is_live:
        parser.error("--send needs a live source, such as --mic")
    if options.text:
        if not options.files or is_live:
            parser.error("--text takes transcript files, or - for standard input, and no live source")
        return "transcripts"
    if is_live:
        if len(options.files) > 1 or (options.realtime and not (options.files or options.serves)):
            parser.error("--realtime and --serve take one file")
        return "live"
    if not options.files:
        parser.error("give --mic, --demo, --serve or a file")
    return "recordings"
