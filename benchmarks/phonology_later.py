"""Generated patterns that were written after the learner, so that their first scores show how it generalises."""

import re

from benchmarks.syllable_languages import Language, Pattern, Stem, text

NASALS = dict(zip("ptk", "mnŋ", strict=True))
ACCENTS = dict(zip("aeiou", "áéíóú", strict=True))


def stress_of(stem: Stem) -> int:
    """Lexical: it follows from nothing that a rule could count."""
    return sum(map(ord, text(stem))) % len(stem)


def accented(stem: Stem) -> list[str]:
    return [s.onset + (ACCENTS[s.vowel] if at == stress_of(stem) else s.vowel) + s.coda for at, s in enumerate(stem)]


def marked(stem: Stem) -> list[str]:
    return ["ˈ" * (at == stress_of(stem)) + str(syllable) for at, syllable in enumerate(stem)]


def after_stress(stem: Stem) -> str:
    return "".join([*accented(stem)[: stress_of(stem) + 1], "ni", *accented(stem)[stress_of(stem) + 1 :]])


def before_stress(stem: Stem) -> str:
    return "".join([*marked(stem)[: stress_of(stem)], "ma", *marked(stem)[stress_of(stem) :]])


def gothic(stem: Stem) -> str:
    onset = stem[0].onset
    return (onset if onset in ("st", "sk", "sp") else onset[0]) + "e" + text(stem)


def nasal_coda(stem: Stem) -> str:
    first = stem[0]
    return first.onset + first.vowel + (NASALS[first.onset] if first.coda == first.onset else first.coda) + text(stem)


def two_deletions(stem: Stem) -> str:
    return re.sub("[ptk]$", "", text(stem)[:-1])


def dissimilation(stem: Stem) -> str:
    return text(stem) + ("uri" if re.findall("[lr]", text(stem))[-1:] == ["l"] else "uli")


def echo_with_length(stem: Stem) -> str:
    return f"{text(stem)}-mu{stem[0].vowel[1:]}{stem[0].coda}{text(stem[1:])}"


PATTERNS = {
    "first two syllables": Pattern(
        Language("b d g m n l r w j", "a i u", codas="l r n m", syllables=(2, 3, 3, 4)), lambda s: text([*s[:2], *s])
    ),
    "penultimate syllable": Pattern(
        Language("p t f s v m n l ʔ", syllables=(2, 3, 3, 4)), lambda s: text([*s[:-1], *s[-2:]])
    ),
    "infix after the accent": Pattern(
        Language(codas="s l", closed=0.3), after_stress, spelling=lambda s: "".join(accented(s))
    ),
    "infix before the stress mark": Pattern(
        Language("p t k h w j n l", "a e i o"), before_stress, spelling=lambda s: "".join(marked(s))
    ),
    "s and a stop as one": Pattern(
        Language(initials="f h l t s sl sn fr gr st sk sp", finals="p t d n", syllables=(1, 1, 2)),
        gothic,
        one_rule=False,
    ),
    "a high vowel that agrees in rounding": Pattern(
        Language("b d g k t z f l", "i e a o u", syllables=(1, 2, 2)),
        lambda s: s[0].onset + ("u" if s[0].vowel in "ou" else "i") + text(s),
    ),
    "a coda that becomes a nasal": Pattern(
        Language("p t k", codas="p t k p t k l r s", closed=1.0, syllables=(1, 1, 2)), nasal_coda
    ),
    "a vowel dropped at the seam": Pattern(
        Language("p t k f s x m n r", finals="_ _ _ n s"), lambda s: text(s).removesuffix(s[-1].vowel) + "ik"
    ),
    "a glottal stop between vowels": Pattern(
        Language("p t k m n l h", "a i u", initials="_ _ _ p t k m l"),
        lambda s: "ma" + "ʔ" * (not s[0].onset) + text(s),
    ),
    "a fixed tone on the copy": Pattern(
        Language("b t k l m s", "á à é è ó ò"),
        lambda s: s[0].onset + s[0].vowel.translate(str.maketrans("áéó", "àèò")) + text(s),
    ),
    "two deletions in order": Pattern(Language("p t k p t k m n l s", syllables=(3, 3, 4)), two_deletions),
    "dissimilation with a blocker": Pattern(Language("p t k s m l l r r"), dissimilation),
    "an echo that keeps length": Pattern(
        Language("p t k b d s n l", "a e i o aː eː iː oː", codas="n s"), echo_with_length
    ),
    "undeclared ny and ch": Pattern(
        Language("p t k m w ny ny ch ch", "a e i o u", syllables=(2, 3)), lambda s: text([*s, s[-1]])
    ),
}
