"""Figures for Prometheus. They hold no speech, name or token."""

from collections.abc import Callable, Collection, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from disfl_stream.server.senders import Sender
from disfl_stream.updates import End, Failure, Gap, Origin, Status, Update, Words

_DELAYS_S = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)


class Metrics:
    def __init__(
        self, senders: Collection[Sender], viewers: Collection[object], rooms: Collection[str]
    ) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        gauges: dict[str, tuple[str, Callable[[], float]]] = {
            "streams": ("Senders of audio or words", lambda: len(senders)),
            "viewers": ("Subscribers", lambda: len(viewers)),
            "rooms": ("Rooms", lambda: len(rooms)),
            "lag_seconds": (
                "The longest wait of live audio",
                lambda: max((each.lag_s for each in senders), default=0),
            ),
        }
        for name, (meaning, read) in gauges.items():
            Gauge(f"disfl_{name}", meaning, registry=registry).set_function(read)
        self._delay = Histogram(
            "disfl_settled_delay_seconds",
            "From a word's end until it settles",
            registry=registry,
            buckets=_DELAYS_S,
        )
        self._fallbacks = Counter("disfl_fallbacks", "Times that the CRF took over", registry=registry)
        self._skipped = Counter("disfl_skipped_seconds", "Audio that was not captioned", registry=registry)
        self._failures = Counter("disfl_failures", "Streams that ended in an error", registry=registry)
        self.refusals = Counter("disfl_refusals", "Clients turned away for lack of room", registry=registry)
        self._taggers: dict[Origin, str] = {}
        self._settled: dict[Origin, int] = {}

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def observe(self, updates: Sequence[Update]) -> None:
        """Called from each source's thread with its own updates."""
        for update in updates:
            match update:
                case Words(origin, revision, now):
                    first = max(self._settled.get(origin, 0) - revision.start, 0)
                    self._settled[origin] = revision.settled
                    for entry in revision.words[first : revision.settled - revision.start]:
                        self._delay.observe(max(now - (entry.word.end or now), 0.0))
                case Status(origin, tagger=tagger, reason=reason):
                    if reason and tagger == "crf" and self._taggers.get(origin) != tagger:
                        self._fallbacks.inc()
                    self._taggers[origin] = tagger
                case Gap(_, start, end):
                    self._skipped.inc(end - start)
                case Failure(_, "source_failed"):
                    self._failures.inc()
                case End(origin):
                    self._taggers.pop(origin, None)
                    self._settled.pop(origin, None)
