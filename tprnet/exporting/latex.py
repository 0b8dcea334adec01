"""A section of a grammar for XeLaTeX or LuaLaTeX, with examples for gb4e."""

import re
import unicodedata
from itertools import groupby

from tprnet.errors import printable
from tprnet.exporting.section import PATTERN_COLUMNS, Glossed, Section

_NAMED = {
    "\\": "backslash",
    "~": "asciitilde",
    "^": "asciicircum",
    "<": "less",
    ">": "greater",
    "|": "bar",
    "`": "asciigrave",
}
_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        **{char: f"\\text{name}{{}}" for char, name in _NAMED.items()},
        **{char: f"{{{char}}}" for char in "[]*"},
        **{"'": r"\textquotesingle{}", '"': r"\textquotedbl{}", "→": r"$\rightarrow$", "∅": r"$\emptyset$"},
    }
)
_IN_THE_MAIN_FONT = ("LATIN", "GREEK", "CYRILLIC", "MODIFIER", "COMBINING", "SUPERSCRIPT", "FEMININE", "MASCULINE")
_OPENING = r"""% Paste this into a document that loads fontspec, booktabs, tabularx and gb4e,
% or compile it as it is, with xelatex.
% \inscript{Devanagari}{...} marks text that may need another font.
\ifdefined\section\providecommand{\inscript}[2]{#2}\else
  \documentclass{article}
  \usepackage{fontspec,booktabs,tabularx,gb4e}\noautomath
  \IfFontExistsTF{Noto Serif}{\setmainfont{Noto Serif}}{}
  \newcommand{\inscript}[2]{{\IfFontExistsTF{Noto Sans #1}{\fontspec{Noto Sans #1}[Script=#1]}{}#2}}
  \def\closealone{\end{document}}\begin{document}
\fi
"""


def latex(section: Section) -> str:
    header, *rows = (" & ".join(map(_text, row)) + r" \\" for row in (PATTERN_COLUMNS, *section.patterns))
    table = [
        r"\begin{tabularx}{\linewidth}{lXrl}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabularx}",
    ]
    blocks = [_OPENING + r"\section{Reduplication}", _text(section.summary), "\n".join([r"\medskip\noindent", *table])]
    for heading, text, items, examples in section.paragraphs:
        blocks.append(rf"\subsection*{{{_text(heading)}}}" + f"\n{_text(text)}" * bool(text))
        blocks += [
            "\n".join([r"\begin{itemize}", *(rf"\item {_text(item)}" for item in items), r"\end{itemize}"])
        ] * bool(items)
        blocks += [numbered(*examples, fonts=True)] * bool(examples)
    return "\n\n".join([*blocks, r"\ifdefined\closealone\expandafter\closealone\fi"]) + "\n"


def numbered(*examples: Glossed, fonts: bool = False) -> str:
    lines = []
    for each in examples:
        stem, word, stem_gloss, gloss = (_text(part, fonts).replace(" ", "\\ ") for part in each)
        gloss = re.sub(r"(?<![A-Za-z.])(RED|AFF)(?![A-Za-z.])", lambda label: rf"\textsc{{{label[0].lower()}}}", gloss)
        lines.append(rf"\ex \gll {{{stem}}} $\rightarrow$ {{{word}}} \\ {{{stem_gloss}}} {{}} {{{gloss}}} \\")
    return "\n".join([r"\begin{exe}", *lines, r"\end{exe}"])


def _text(text: str, fonts: bool = True) -> str:
    runs = (
        (script, "".join(run).translate(_ESCAPES).replace("--", "-{}-"))
        for script, run in groupby(printable(text), _script)
    )
    return "".join(rf"\inscript{{{script}}}{{{run}}}" if script and fonts else run for script, run in runs)


def _script(char: str) -> str:
    name = unicodedata.name(char, "LATIN").split()[0]
    return name.title() if unicodedata.category(char)[0] in "LM" and name not in _IN_THE_MAIN_FONT else ""
