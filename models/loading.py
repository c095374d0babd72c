"""Finding a tagger's weights, and sharing them between streams."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.models.crf import Crf
from disfl_stream.models.description import read_description
from disfl_stream.models.fallback import FallbackTagger
from disfl_stream.models.labels import Tagger
from disfl_stream.models.roles import Model
from disfl_stream.models.tagging import ModelTagger, PassThrough

WEIGHTS = Path(__file__).with_name("weights")
_SHIPPED_NAMES = ("auto", "span-gcn", "crf")
_loading = threading.Lock()


def load_tagger(choice: str = "auto", language: str = "en") -> Tagger:
    """A tagger for one stream. `choice` is auto, span-gcn, crf or a folder written by `disfl-stream train`.

    Only `auto` falls back to the CRF; a tagger that is asked for by name is used, or refused with a reason.
    """
    if choice not in _SHIPPED_NAMES:
        return load_folder(Path(choice).expanduser())
    code = language.lower().replace("_", "-").partition("-")[0]
    network, crf = WEIGHTS / code / "span-gcn", WEIGHTS / code / "crf"
    if not (code.isalpha() and crf.is_dir()):
        return PassThrough(f"There is no tagger for the language {language!r}, so its words are not cleaned.")
    if choice == "crf":
        return load_folder(crf)
    if not network.is_dir():
        tagger = load_folder(crf)
        tagger.reason = f"There is no span-gcn for the language {language!r}."
        return tagger
    if choice == "span-gcn":
        return load_folder(network)
    return FallbackTagger(partial(load_folder, network), partial(load_folder, crf))


def load_folder(folder: Path) -> ModelTagger:
    description = read_description(folder)
    with _loading:
        new_model = _model_source(folder.resolve(), description.sha256)
    return ModelTagger(new_model(), description)


@lru_cache(maxsize=8)
def _model_source(folder: Path, _sha256: str) -> Callable[[], Model]:
    """Gives each stream its model. The checksum is in the key, so that weights trained anew are read anew."""
    description = read_description(folder)
    weights = description.read_weights(folder)
    if description.name == "crf":
        return partial(Crf, weights)
    try:
        from disfl_stream.models.span_gcn import SpanGcn  # ONNX Runtime and spaCy take a while to import
    except ImportError as error:
        raise ModelError(f"The span-gcn cannot load: {error}. Install disfl-stream again.") from None
    shared = SpanGcn(folder, description, weights)
    return lambda: shared
