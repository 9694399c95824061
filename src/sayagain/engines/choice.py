"""Makes an engine from its name, importing only what that one needs."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from sayagain.engines.names import DEFAULT_ENGINE, engines_in
from sayagain.engines.protocol import Engine

if TYPE_CHECKING:
    from sayagain.model.network import Network
    from sayagain.signal.microphones import Array

ModelSource: TypeAlias = "str | os.PathLike[str] | Network"


def make_engine(
    names: str | Engine[Any],
    model: ModelSource | None = None,
    language: str = "en",
    threads: int = 1,
    array: Array | None = None,
) -> Engine[Any]:
    """Several names, with commas between, vote; so do an array's microphones, if it says so."""
    if not isinstance(names, str):
        return names
    engines = [_one(name, model, language, threads) for name in engines_in(names)]
    microphones = array is not None and array.method == "vote"
    if len(engines) == 1 and not microphones:
        return engines[0]
    from sayagain.engines.vote import Vote

    return Vote(engines, microphones, array.nbest if array else None)


def _one(name: str, model: ModelSource | None, language: str, threads: int) -> Engine[Any]:
    if name == DEFAULT_ENGINE:
        from sayagain.engines.default import DefaultEngine
        from sayagain.model.cache import default_model, load_network
        from sayagain.model.network import Network

        if not isinstance(model, Network):
            model = load_network(model or default_model(language), threads=threads)
        return DefaultEngine(model, language)

    from sayagain.engines.papers.trained import TrainedEngine

    family, _, variant = name.partition(":")
    if family == "ames":
        from sayagain.engines.papers.ames import Ames, Rule

        return TrainedEngine(name, partial(Ames, rule=cast(Rule, variant or "updating")))
    if family == "tes":
        from sayagain.engines.papers.tes import Tes

        return TrainedEngine(name, Tes)
    if family == "hmm":
        from sayagain.engines.papers.hmm import Hmm

        variant = variant or "mvn"
        return TrainedEngine(f"hmm:{variant}", partial(Hmm, normalisation=variant))

    from sayagain.engines.papers.templates import TemplateEngine

    return TemplateEngine()
