"""Grammars: one model, a reader for each format, and the automaton that searches them."""

from sayagain.grammar.automaton import Automaton
from sayagain.grammar.files import GrammarSource, load_grammar
from sayagain.grammar.model import Grammar
from sayagain.grammar.readings import Reading

__all__ = ["Automaton", "Grammar", "GrammarSource", "Reading", "load_grammar"]
