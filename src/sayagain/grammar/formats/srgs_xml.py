"""The XML syntax of SRGS. No entity is expanded, and no DTD or schema is fetched."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from sayagain.grammar.formats import rules
from sayagain.grammar.formats.sources import fault
from sayagain.grammar.formats.srgs import Module
from sayagain.grammar.model import Expression, sequence

_SRGS = "{http://www.w3.org/2001/06/grammar}"
_XML = "{http://www.w3.org/XML/1998/namespace}"


def read_xml(module: Module, data: bytes) -> None:
    module.media_type = "application/srgs+xml"
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root: Any = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.msg.startswith("Excessive depth"):
            raise fault(
                module.path, error.lineno, "elements nest too deeply; flatten them"
            ) from error
        raise fault(module.path, error.lineno, f"not well-formed XML: {error.msg}") from error
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and any(True for _ in dtd.iterentities()):
        raise fault(module.path, 1, "XML entities are not supported; write their text out")
    if root.tag != f"{_SRGS}grammar" or root.get("version") != "1.0":
        start = f'<grammar xmlns="{_SRGS[1:-1]}" version="1.0" ...>'
        raise fault(module.path, root.sourceline, f"an SRGS grammar must start {start}")
    module.language, module.root = root.get(f"{_XML}lang", ""), root.get("root")
    module.tag_format = root.get("tag-format", "")
    module.check_header(root.get("mode", "voice"), root.sourceline)
    definitions = []
    for element in root:
        if (kind := _kind(element, module)) == "rule":
            name, public = element.get("id", ""), element.get("scope") == "public"
            definitions.append((module.declare(name, element.sourceline, public=public), element))
        elif kind == "meta" and element.get("name") == "base":
            module.base = element.get("content", "")
        elif kind == "lexicon":
            raise module.refuse_lexicon(element.sourceline)
        elif kind == "tag":
            raise module.refuse_header_tag(element.sourceline)
        elif kind not in ("meta", "metadata"):
            raise fault(module.path, element.sourceline, f"<{kind}> must be inside a <rule>")
    module.base = root.get(f"{_XML}base", module.base)
    for rule, element in definitions:
        if not (items := list(_content(element, module))):
            message = f"rule {rule.name} is empty; give it words, or the special rule NULL"
            raise fault(module.path, element.sourceline, message)
        rule.body = sequence(items)


def _kind(element: Any, module: Module) -> str:
    if not str(element.tag).startswith(_SRGS):
        name = element.tag if isinstance(element.tag, str) else element.text
        raise fault(module.path, element.sourceline, f"{name} is not part of SRGS; remove it")
    if language := element.get(f"{_XML}lang"):
        module.check_language(language, element.sourceline)
    return str(element.tag).removeprefix(_SRGS)


def _content(element: Any, module: Module) -> Iterator[Expression]:
    for child in [None, *element]:
        if child is not None and _kind(child, module) != "example":
            yield _convert(child, module)
        if (
            text := ((element.text if child is None else child.tail) or "")
            .replace('"', " ")
            .strip()
        ):
            yield rules.token(text, module.path, element.sourceline)


def _convert(element: Any, module: Module) -> Expression:
    kind, line = _kind(element, module), element.sourceline
    if kind in ("item", "token"):
        item = sequence(_content(element, module))
        counts = element.get("repeat")
        return item if counts is None else rules.repeated(item, counts, module.path, line)
    if kind == "one-of":
        loose = any((text or "").strip() for text in (element.text, *(c.tail for c in element)))
        if loose or {_kind(child, module) for child in element} != {"item"}:
            raise fault(module.path, line, "a <one-of> must hold <item>s, and nothing else")
        options = [(child.get("weight"), _convert(child, module)) for child in element]
        return rules.weighted(options, module.path, line)
    if kind == "tag":
        return module.tag(element.text or "", line)
    if kind == "ruleref" and element.get("special"):
        return module.special(element.get("special"), line)
    if kind == "ruleref" and element.get("uri"):
        return module.reference(element.get("uri"), element.get("type"), line)
    raise fault(module.path, line, f"<{kind}> is incomplete or out of place; see SRGS 1.0")
