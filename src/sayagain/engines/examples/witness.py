"""Joins the evidence of a profile's examples to the network's ranking."""

from collections.abc import Sequence
from dataclasses import replace

from sayagain.engines.calibration import calibration
from sayagain.engines.examples.frames import Framer
from sayagain.engines.examples.sentences import Sentences
from sayagain.engines.examples.voice import Comparison, Voice
from sayagain.engines.examples.whole import Whole
from sayagain.engines.ranking import Ranking, Word
from sayagain.engines.sound import Sound
from sayagain.engines.whisper.engine import Decoder
from sayagain.engines.whisper.primed import Primed
from sayagain.model.network import Encoding
from sayagain.profiles.takes import Takes, label_of

_SURE = 0.9
_LOCATED = 0.02  # the least belief in a word that is known to have been said somewhere


class Witness:
    def __init__(self, decoder: Decoder, language: str) -> None:
        self._decoder = decoder
        self.framer = Framer(decoder.network, language)

    def voice(self, takes: Takes) -> Voice:
        return takes.derived(self.framer.key, lambda takes: Voice(takes, self.framer))

    def compare(
        self, heard: Ranking, sound: Sound, encoding: Encoding, grammar: Primed, takes: Takes
    ) -> Comparison:
        texts = {label_of(hypothesis.reading.text) for hypothesis in heard.hypotheses[:2]}
        return self.voice(takes).compare(
            self.framer.frames(sound, encoding),
            among=set(grammar.commands(takes.labels)),
            needed=[takes.labels.index(text) for text in texts if text in takes.by_label],
            parts=grammar.joins(takes.labels),
        )

    def rank(
        self, heard: Ranking, sound: Sound, encoding: Encoding, grammar: Primed, takes: Takes
    ) -> Ranking:
        """`heard` is the network's ranking."""
        comparison = self.compare(heard, sound, encoding, grammar, takes)
        whole = Whole(heard, comparison, sound, calibration("examples-whole")).rank(grammar)
        if not grammar.joins(takes.labels):
            return replace(whole, so_far=heard.so_far)
        enrolled = whole.hypotheses and label_of(whole.hypotheses[0].reading.text) in takes.by_label
        if enrolled and whole.probabilities[0] > _SURE:
            return whole
        sentences = Sentences(comparison, sound, calibration("examples-part"))
        # What the network cannot follow may yet be the start of a sentence of enrolled words.
        return replace(sentences.rank(whole, grammar, self._decoder), so_far=heard.so_far or None)

    def locate(self, sound: Sound, takes: Takes, labels: Sequence[str]) -> list[Word]:
        numbers = [takes.labels.index(label) for label in labels]
        comparison = self.voice(takes).compare(
            self.framer.frames(sound), needed=numbers, parts=True
        )
        found = Sentences(comparison, sound, calibration("examples-part")).find(numbers)
        return [
            Word(takes.labels[label], *comparison.frames.span_s(path.start, path.stop))
            for label, path in (word.spot for word in found if word.belief > _LOCATED)
        ]
