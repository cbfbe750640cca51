"""The only code that loads PDFium. It runs as a script, in a process that `pdfium_pool` starts.

A request is one line of JSON on standard input. Its answer is a line, `ok LENGTH` or `refused LENGTH`, and that many
bytes. The script imports nothing from the package, so that it starts quickly.
"""

import contextlib
import ctypes
import io
import json
import math
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

LINE_END_HYPHENS = (0x2, 0xFFFE)  # PDFium's marks; it puts no line break after them
MAX_PIXELS = 16_000_000
MAX_WEBP_SIDE = 16_000
MAX_BOOKMARKS = 2000
SHADE_STEP = 17  # leaves 16 shades of each colour, from 0 to 255

Box = tuple[float, float, float, float]  # left, top, right, bottom, in points from the displayed page's top left
Word = tuple[str, float, float, float, float]  # its text and its box


def sizes(document: Any, max_pages: int) -> bytes:
    count = len(document)
    measured = [document.get_page_size(index) for index in range(count)] if count <= max_pages else []
    return json.dumps({"count": count, "sizes": measured}).encode()


def image(document: Any, page: int, width: int, box: Box | None = None) -> bytes:
    picture = _picture(document[page - 1], width, box)
    # For a page of text, lossless is as small and quick as lossy, and sharper. For scans and photographs it is not.
    exact = _webp(picture, lossless=True, quality=0)
    return exact if len(exact) <= picture.width * picture.height / 4 else _webp(picture, quality=70)


def light_image(document: Any, page: int, width: int, max_bytes: int) -> bytes:
    """With fewer shades, print is as sharp in three fifths of the bytes. A scan gives up detail until it fits."""
    picture = _picture(document[page - 1], width)
    shades = [SHADE_STEP * round(value / SHADE_STEP) for value in range(256)]
    content = _webp(picture.point(shades * len(picture.getbands())), lossless=True, quality=0)
    for quality in (70, 45, 20):
        if len(content) > max_bytes:
            content = min(content, _webp(picture, quality=quality), key=len)
    return content


def _picture(page: Any, width: int, box: Box | None = None) -> Any:
    whole = page.get_size()
    left, top, right, bottom = box or (0, 0, *whole)
    across, down = right - left, bottom - top
    cut_off = (left, max(0, whole[1] - bottom), max(0, whole[0] - right), top)
    scale = min(width / across, MAX_WEBP_SIDE / down, math.sqrt(MAX_PIXELS / (across * down)))
    return page.render(scale=scale, crop=cut_off, rev_byteorder=True).to_pil()


def _webp(picture: Any, **options: object) -> bytes:
    out = io.BytesIO()
    picture.save(out, "WEBP", method=2, **options)
    return out.getvalue()


def lines(document: Any, page: int | None) -> bytes:
    """One line of JSON for the page, or for each page: its width, and its lines of words in the file's order."""
    answers = []
    for index in range(len(document)) if page is None else [page - 1]:
        with contextlib.closing(document[index]) as loaded:
            answers.append(json.dumps([loaded.get_width(), list(_lines(loaded))]))
    return "\n".join(answers).encode()


def _lines(page: Any) -> Iterator[list[Word]]:
    text = page.get_textpage()
    handle, rect, place = text.raw, raw.FS_RECTF(), _placement(page)

    def box(index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        return rect.left, rect.top, rect.right, rect.bottom

    def word(letters: list[str], first: int, last: int) -> Word:
        a, b = box(first), box(last)
        # PDFium hands out the halves of a surrogate pair one by one.
        spelling = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return (spelling, *place((min(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3]))))

    line: list[Word] = []
    letters: list[str] = []
    first = last = 0
    codes = [raw.FPDFText_GetUnicode(handle, index) for index in range(text.count_chars())]
    for index, code in enumerate([*codes, ord("\n")]):
        broken = code in LINE_END_HYPHENS
        letter = "-" if broken else chr(code) if code <= sys.maxunicode else "\ufffd"
        if letter > " " and not letter.isspace():
            first, last = first if letters else index, index
            letters.append(letter)
        if letters and (broken or letter.isspace()):
            line.append(word(letters, first, last))
            letters = []
        if line and (broken or letter == "\n"):
            yield line
            line = []


def _placement(page: Any) -> Callable[[Box], Box]:
    """Maps a box in the file's coordinates to the page as displayed, which is cropped and may be turned."""
    left, bottom, right, top = page.get_bbox()
    turn: Callable[[float, float], tuple[float, float]] = {
        0: lambda x, y: (x - left, top - y),
        90: lambda x, y: (y - bottom, x - left),
        180: lambda x, y: (right - x, y - bottom),
        270: lambda x, y: (top - y, right - x),
    }[page.get_rotation()]

    def place(box: Box) -> Box:
        (x0, y0), (x1, y1) = turn(box[0], box[1]), turn(box[2], box[3])
        if not math.isfinite(x0 + y0 + x1 + y1):
            return 0, 0, 0, 0
        return round(min(x0, x1), 1), round(min(y0, y1), 1), round(max(x0, x1), 1), round(max(y0, y1), 1)

    return place


def links(document: Any) -> bytes:
    """The bookmarks, and each page's links. A link has a `url`, or a `target` in the file."""
    placements, found = [], []
    for index in range(len(document)):
        with contextlib.closing(document[index]) as loaded:
            placements.append(_placement(loaded))

    def target(destination: Any) -> dict[str, float] | None:
        index = raw.FPDFDest_GetDestPageIndex(document, destination) if destination else -1
        if not 0 <= index < len(placements):
            return None
        has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
        x, y, zoom = (ctypes.c_float() for _ in range(3))
        raw.FPDFDest_GetLocationInPage(destination, has_x, has_y, has_zoom, x, y, zoom)
        count, view = ctypes.c_ulong(), (ctypes.c_float * 4)()
        if raw.FPDFDest_GetView(destination, count, view) == raw.PDFDEST_VIEW_FITH and view[0]:
            has_y.value, y.value = True, view[0]
        top = placements[index]((x.value, y.value, x.value, y.value))[1] if has_y.value else 0
        return {"page": index + 1, "top": top}

    for index, place in enumerate(placements):
        with contextlib.closing(document[index]) as loaded:
            on_page: list[dict[str, object]] = []
            position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
            while raw.FPDFLink_Enumerate(loaded, position, ctypes.byref(link)):
                raw.FPDFLink_GetAnnotRect(link, rect)
                box = place((rect.left, rect.top, rect.right, rect.bottom))
                if url := _url(document, link):
                    on_page.append({"box": box, "url": url})
                elif inside := target(raw.FPDFLink_GetDest(document, link)):
                    on_page.append({"box": box, "target": inside})
            found.append(on_page)
    bookmarks = [
        {"title": bookmark.get_title(), "level": bookmark.level, **inside}
        for bookmark in islice(document.get_toc(), MAX_BOOKMARKS)
        if (inside := target(raw.FPDFBookmark_GetDest(document, bookmark.raw)))
    ]
    return json.dumps({"bookmarks": bookmarks, "links": found}).encode()


def _url(document: Any, link: Any) -> str:
    """The link's address, if it is on the web or for mail. Others could run a script or open a file."""
    action = raw.FPDFLink_GetAction(link)
    size = raw.FPDFAction_GetURIPath(document, action, None, 0) if action else 0
    if not size:
        return ""
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAction_GetURIPath(document, action, buffer, size)
    url = buffer.value.decode(errors="replace").strip()
    return url if url.lower().startswith(("http://", "https://", "mailto:")) else ""


OPERATIONS: dict[str, Callable[..., bytes]] = {
    "sizes": sizes,
    "image": image,
    "light_image": light_image,
    "lines": lines,
    "links": links,
}


def answer(operation: str, path: str, **arguments: Any) -> tuple[str, bytes]:
    try:
        with contextlib.closing(pdfium.PdfDocument(path)) as document:
            return "ok", OPERATIONS[operation](document, **arguments)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return "refused", b"encrypted" if locked else b"damaged"
    except MemoryError:
        return "refused", b"crashed"


def listen(requests: "queue.Queue[bytes]") -> None:
    """Ends the process when the parent's end of the pipe closes, even while PDFium is busy."""
    with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
        for request in pipe:
            requests.put(request)
    os._exit(0)


def main(memory: int, idle_seconds: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limits, and macOS refuses them
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=listen, args=[requests], daemon=True).start()
    while True:
        try:
            request = requests.get(timeout=idle_seconds)
        except (queue.Empty, KeyboardInterrupt):
            os._exit(0)
        status, body = answer(**json.loads(request))
        sys.stdout.buffer.write(f"{status} {len(body)}\n".encode() + body)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
