"""Finding things in Word's XML by their bare names, which its strict and its usual dialect share."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, parse


def part(archive: zipfile.ZipFile, name: str) -> Element:
    """One of the document's files, without namespaces. One that is absent is empty."""
    if f"word/{name}" not in archive.namelist():
        return Element("absent")
    root = parse(archive.open(f"word/{name}")).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    if links := root.findall(".//hyperlink[@id]"):
        targets = {each.get("Id"): each.get("Target", "") for each in part(archive, f"_rels/{name}.rels")}
        for link in links:
            link.set("target", targets.get(link.get("id"), ""))
    return root


def within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, whatever wraps them."""
    for child in element:
        yield from [child] if child.tag in tags else within(child, *tags)


def value(element: Element, path: str, default: str = "") -> str:
    """A switch that is there and has no value is on."""
    found = element.find(path)
    return default if found is None else found.get("val", "1")


def is_on(setting: str) -> bool:
    return setting not in ("", "0", "false", "off")
