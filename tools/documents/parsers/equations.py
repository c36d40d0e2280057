"""A Word equation as LaTeX."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from .wordxml import is_on, value

FORMS = {
    "f": r"\frac{%(num)s}{%(den)s}",
    "func": "%(fName)s{%(e)s}",
    "limLow": "{%(e)s}_{%(lim)s}",
    "limUpp": "{%(e)s}^{%(lim)s}",
    "sPre": "{}_{%(sub)s}^{%(sup)s}{%(e)s}",
    "sSub": "{%(e)s}_{%(sub)s}",
    "sSubSup": "{%(e)s}_{%(sub)s}^{%(sup)s}",
    "sSup": "{%(e)s}^{%(sup)s}",
}


def latex(element: Element) -> str:
    tag = element.tag
    if tag in ("del", "moveFrom") or tag.endswith("Pr"):
        return ""
    if tag == "t":
        return element.text or ""
    children = [(child.tag, latex(child)) for child in element]
    parts = defaultdict(str, children)
    items = [text for name, text in children if name in ("e", "mr")]

    def setting(name: str, default: str = "") -> str:
        return value(element, f"{tag}Pr/{name}", default)

    if element.find(f"{tag}Pr/ctrlPr/del") is None:
        match tag:
            case "f" if setting("type") == "noBar":
                return rf"{{{parts['num']} \atop {parts['den']}}}"
            case "rad":
                return rf"\sqrt{parts['deg'] and '[' + parts['deg'] + ']'}{{{parts['e']}}}"
            case "d":
                return setting("begChr", "(") + setting("sepChr", "|").join(items) + setting("endChr", ")")
            case "nary":
                return f"{setting('chr', '∫')}_{{{parts['sub']}}}^{{{parts['sup']}}}{{{parts['e']}}}"
            case "acc":
                return rf"\overset{{{setting('chr', '^')}}}{{{parts['e']}}}"
            case "bar":
                return rf"\{'over' if setting('pos') == 'top' else 'under'}line{{{parts['e']}}}"
            case "phant" if not is_on(setting("show", "1")):
                return ""
            case "m" | "eqArr":
                return r"\begin{matrix}" + r" \\ ".join(items) + r"\end{matrix}"
            case "mr":
                return " & ".join(items)
            case _ if tag in FORMS:
                return FORMS[tag] % parts
    return "".join(text for _, text in children)
