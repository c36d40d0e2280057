"""Turns a downloaded page on stdin into text on stdout. Run as `page_text.py CONTENT-TYPE URL`.

It is a process of its own because a small hostile page can keep the converter busy or fill
the memory, and a thread cannot be stopped. It imports nothing of sayso, so that it starts quickly.
"""

import re
import sys

MEMORY_BYTES = 1 << 30
MAX_CHARACTERS = 900_000
CPU_SECONDS = 60  # ends it even if its parent has been killed
HTML_TYPES = ("text/html", "application/xhtml+xml")
_META_TAGS = re.compile(r"\A---\n(?:[^\n]+\n)+?---\n")  # the converter lists them all as front matter


def text_of(data: bytes, content_type: str, url: str) -> str:
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, data)
    if not content_type.startswith(HTML_TYPES):
        return text

    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        base_url=url,
        compact_tables=True,
        skip_images=True,
        preprocessing=PreprocessingOptions(remove_forms=False),  # some sites wrap the whole page in one
    )
    page = convert(text, options)
    title = page.metadata.document.title if page.metadata else None
    body = _META_TAGS.sub("", page.content or "").strip()
    return f"Title: {title}\n\n{body}" if title and body else body


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    text = text_of(sys.stdin.buffer.read(), *sys.argv[1:])
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}\n[Cut at {MAX_CHARACTERS:,} characters.]"
    sys.stdout.buffer.write(text.encode(errors="replace"))
