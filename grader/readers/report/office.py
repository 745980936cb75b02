"""Lay a Word file out with LibreOffice, which is given nothing to fetch or to run."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from lxml import etree

from grader.readers.report.programs import output_of

_SECONDS = 45
_USUAL_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/History">
<prop oor:name="PickListSize"><value>0</value></prop></item>
</oor:items>"""
_KEPT_PARTS = re.compile(r"(?i).*\.(xml|rels|png|jpe?g|gif|bmp|tiff?|emf|wmf)")
_HARMLESS_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SEQ \w+)(\s+\\\*\s*\w+)*\s*")


def lay_out(data: bytes) -> bytes | None:
    """A Word file as a PDF, or None if LibreOffice is not installed or cannot do it."""
    program = next(filter(None, map(shutil.which, _USUAL_PLACES)), None)
    if program is None:
        return None
    with tempfile.TemporaryDirectory() as folder, _profile(Path(folder)) as profile:
        source = Path(folder, "report.docx")
        try:
            source.write_bytes(self_contained(data))
        except etree.LxmlError:
            return None
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--norestore", "--infilter=MS Word 2007 XML", "--convert-to", "pdf"]
        finished = output_of([*command, "--outdir", folder, str(source)], _SECONDS) is not None
        result = source.with_suffix(".pdf")
        return result.read_bytes() if finished and result.is_file() else None


@contextmanager
def _profile(scratch: Path) -> Iterator[Path]:
    """A profile that nothing else is using. It is kept, because making one slows the start."""
    try:
        home = platformdirs.user_cache_path("grader", ensure_exists=True)
        (home / "office").mkdir(mode=0o700, exist_ok=True)
    except OSError:
        home = scratch
    for number in count():
        profile = home / "office" / str(number)
        settings = profile / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(profile / "in-use").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            if not settings.is_file() or b"DisableMacrosExecution" not in settings.read_bytes():
                settings.write_text(_SETTINGS)
            (profile / ".lock").unlink(missing_ok=True)  # left by a run that was stopped
            yield profile
        return


def self_contained(data: bytes) -> bytes:
    """The document without its links, field codes, macros, embedded files or deleted text."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(filter(_KEPT_PARTS.fullmatch, source.namelist())):
            part = source.read(name)
            # LibreOffice goes by a part's content, whatever it is called.
            if (
                name.endswith((".xml", ".rels"))
                or part[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"<"
            ):
                part = _disarmed(part)
            target.writestr(name, part)
    return copy.getvalue()


def _disarmed(markup: bytes) -> bytes:
    root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False))
    for element in list(root.iter(etree.Element)):
        name, parent = etree.QName(element).localname, element.getparent()
        if name in ("del", "moveFrom", "altChunk", "mailMerge", "subDoc") and parent is not None:
            parent.remove(element)
        elif name == "instrText" and not _HARMLESS_FIELD.fullmatch(element.text or ""):
            element.text = ""
        elif name == "Relationship":
            is_remote = re.search(r":|^[/\\]{2}", element.get("Target", ""))
            if is_remote or element.get("TargetMode", "Internal") != "Internal":
                element.attrib.pop("TargetMode", "")
                element.set("Target", "removed")
        for key, value in element.items():
            kind = key.rpartition("}")[2]
            if kind in ("src", "href") or (
                kind == "instr" and not _HARMLESS_FIELD.fullmatch(value)
            ):
                element.set(key, "")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
