"""Recognizes benchmark suites, and tells which of their programs a paper names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from surveyapp.evidence.passages import Passage


@dataclass(frozen=True)
class Suite:
    name: str
    pattern: str  # how papers write its name
    languages: dict[str, str]  # by program
    numbers: range = range(0)  # the prefixes of its programs, as in 400.perlbench


@dataclass(frozen=True)
class Coverage:
    suite: Suite
    mentioned: list[str]

    @property
    def not_mentioned(self) -> list[str]:
        return [program for program in self.suite.languages if program not in self.mentioned]


def _spec(year: str, short: str, numbers: range, programs: dict[str, str]) -> Suite:
    kind = r"(?:cpu|c?int|c?fp|speed|rate)"
    spec, gap = rf"spec(?:[ _-]?{kind}){{0,3}}", "[ ®_’'-]{0,2}"
    earlier = r"(?:20\d\d(?: and |/| & ))?"  # as in "SPEC CPU 2006 and 2017"
    pattern = rf"(?i)\b(?:(?:{spec}|cpu|cint|cfp){gap}{earlier}{year}|{spec}{gap}(?:{short}))(?!\d|\.\d| ?%)"
    return Suite(f"SPEC CPU{year}", pattern, _by_program(programs), numbers)


def _by_program(programs: dict[str, str]) -> dict[str, str]:
    return {program: language for language, names in programs.items() for program in names.split()}


SUITES = (
    _spec(
        "2000",
        "2k",
        range(164, 302),
        {
            "C": "gzip vpr gcc mcf crafty parser perlbmk gap vortex bzip2 twolf mesa art equake ammp",
            "C++": "eon",
            "Fortran": "wupwise swim mgrid applu galgel facerec lucas fma3d sixtrack apsi",
        },
    ),
    _spec(
        "2006",
        "06|2k6",
        range(400, 484),
        {
            "C": "perlbench bzip2 gcc mcf gobmk hmmer sjeng libquantum h264ref milc lbm sphinx3",
            "C++": "omnetpp astar xalancbmk namd dealII soplex povray",
            "C and Fortran": "gromacs cactusADM calculix wrf",
            "Fortran": "bwaves gamess zeusmp leslie3d GemsFDTD tonto",
        },
    ),
    _spec(
        "2017",
        "17|2k17",
        range(500, 658),
        {
            "C": "perlbench gcc mcf x264 xz lbm imagick nab",
            "C++": "omnetpp xalancbmk deepsjeng leela namd parest",
            "C and C++": "povray blender",
            "C, C++ and Fortran": "cactuBSSN",
            "C and Fortran": "wrf cam4 pop2",
            "Fortran": "exchange2 bwaves fotonik3d roms",
        },
    ),
    _spec(
        "2026",
        "26|2k26",
        range(706, 882),
        {
            "C": "sqlite cpython zstd graph500 tealeaf nab lbm neutron",
            "C++": "stockfish ntest cppcheck ns3 sph_exa astcenc ocio flightdm namd femflow nest marian",
            "C and C++": "xz omnetpp flac gcc llvm abc vpr gem5 diamond minizinc sealcrypto cactus gmsh",
            "Fortran": "pot3d cloverleaf palm fotonik3d roms",
        },
    ),
    Suite(
        "PARSEC",
        r"\bPARSEC|\bParsec(?= ?\d| \[| bench| suite)",
        _by_program(
            {
                "C": "blackscholes dedup ferret vips x264",
                "C++": "bodytrack canneal facesim fluidanimate freqmine raytrace streamcluster swaptions",
            }
        ),
    ),
)

# These are also plain words or well-known tools, so they count only with their number or among other programs.
_EVERYDAY = {
    *("art", "blender", "bzip2", "crafty", "dedup", "eon", "gap", "gcc", "gzip", "lucas", "mesa", "nab", "parser"),
    *("raytrace", "roms", "swim", "vortex", "x264", "xz"),
    *("abc", "cactus", "cloverleaf", "cppcheck", "cpython", "diamond", "flac", "gem5", "gmsh", "graph500", "llvm"),
    *("marian", "minizinc", "nest", "neutron", "ns3", "palm", "sqlite", "stockfish", "tealeaf", "zstd"),
}
_SHORT_NAMES = {"xalan": "xalancbmk", "sphinx": "sphinx3", "h264": "h264ref", "libq": "libquantum"}
_NAME = re.compile(r"(?<![a-z\d])(?:(\d{3}) ?[._] ?)?(sph_exa|[a-z][a-z\d]*)")


def find(passages: Sequence[Passage]) -> list[Coverage]:
    """A suite is recognized by its name, or by three programs that have its numbers or that no other suite has."""
    named = [suite for suite in SUITES if any(re.search(suite.pattern, passage.text) for passage in passages)]
    words = [{name for reading in passage.readings for name in _NAME.findall(reading.lower())} for passage in passages]
    found = []
    for suite in SUITES:
        mentioned = _mentioned(suite, words)
        shared = {program for other in SUITES if other is not suite for program in other.languages}
        numbered = _mentioned(suite, [{(number, word) for number, word in passage if number} for passage in words])
        if suite in named or len(numbered | (mentioned - shared - _EVERYDAY)) >= 3:
            found.append(Coverage(suite, [program for program in suite.languages if program in mentioned]))
    return found


def _mentioned(suite: Suite, passages: list[set[tuple[str, str]]]) -> set[str]:
    """Each passage comes as its words, each with the number before it, if any."""
    programs = {program.lower(): program for program in suite.languages}
    programs |= {short: name for short, name in _SHORT_NAMES.items() if name in suite.languages}
    mentioned = set()
    for words in passages:
        here = {(n, word) for n, word in words if word in programs and (not n or int(n) in suite.numbers)}
        if len(here) >= 3 or any(n or word not in _EVERYDAY for n, word in here):
            mentioned |= {programs[word] for _, word in here}
    return mentioned
