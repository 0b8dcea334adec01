"""Generated patterns that the learner was developed on. Each is a textbook type, on made-up stems."""

import re
import unicodedata

from benchmarks.syllable_languages import Language, Pattern, Stem, text

V = "[aeiou]"
CLUSTERS = Language("p t k b d g s m n l r pr tr kr pl kl br", codas="m n s l t k")
LONG = Language(vowels="a i u a i u aː iː uː", codas="n s l k", closed=0.25)
NASAL_OF = dict(zip("pbtdskg", "mmnnnŋŋ", strict=True))


def foot(syllables: Stem) -> int:
    """How many of some syllables it takes to make two moras."""
    return 1 if syllables[0].moras > 1 else 2


def least_sonorous(stem: Stem) -> str:
    onset = stem[0].onset
    return (onset[1] if onset[:1] == "s" and onset[1:2] in ("p", "t", "k") else onset[0]) + stem[0].vowel + text(stem)


def men(stem: Stem) -> str:
    word = text(stem)
    return "me" + NASAL_OF[word[0]] + word[word[0] in "ptks" :]


def rendaku(stem: Stem) -> str:
    word = text(stem)
    return word + (word if re.search("[bdgz]", word) else word[0].translate(str.maketrans("ptks", "bdgz")) + word[1:])


def toneless(form: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", form) if not unicodedata.combining(char))


def sanskrit(stem: Stem) -> str:
    return stem[0].onset[0].translate(str.maketrans("kg", "cɟ")) + stem[0].vowel + text(stem)


def syncope(stem: Stem) -> str:
    first = stem[0]
    return first.onset + first.vowel + (text(stem) if first.coda else first.onset + text(stem[1:]))


def nasalised(stem: Stem) -> str:
    return "n" + re.sub("^[aeiouwjh]+", lambda run: re.sub("[aeiouwj]", "\\g<0>\u0303", run[0]), text(stem))


def first_with_onset(stem: Stem) -> str:
    at = 0 if stem[0].onset else 1
    return text([*stem[: at + 1], *stem[at:]])


PATTERNS = {
    "first syllable": Pattern(CLUSTERS, lambda s: text([s[0], *s])),
    "final foot": Pattern(
        Language(codas="m n ŋ", closed=0.0, finals="_ _ ŋ n"), lambda s: text([*s, *s[-foot(s[::-1]) :]])
    ),
    "infix after the first iamb": Pattern(LONG, lambda s: text(s[: foot(s)]) + "ka" + text(s[foot(s) :])),
    "shape by weight": Pattern(
        LONG, lambda s: s[0].onset + s[0].vowel[0] + "ː" * ("ː" not in s[0].vowel) + text(s), one_rule=False
    ),
    "least sonorous consonant": Pattern(
        Language(initials="p t k s m l pr tr kl st sp sk sn sl", codas="n r"), least_sonorous
    ),
    "backness harmony": Pattern(
        Language(vowels="a e i o u ı ü ö", finals="n t k z l"),
        lambda s: text(s) + ("ler" if s[-1].vowel in "eiüö" else "lar"),
    ),
    "nasal substitution": Pattern(Language(initials="p t k b d g s", codas="n l"), men),
    "glide at the seam": Pattern(Language(finals="_ _ n t k"), lambda s: text(s) + "j" * (not s[-1].coda) + "an"),
    "two changes to one segment": Pattern(
        Language("p t k b d g pʰ tʰ kʰ bʱ dʱ gʱ m s", "a i u", syllables=(1, 2), finals="t d n s"), sanskrit
    ),
    "voicing blocked at a distance": Pattern(
        Language("p t k s t k b d g z m n r", initials="p t k s m n", syllables=(2, 2, 3)), rendaku
    ),
    "overapplication": Pattern(
        Language(initials="p t k b s"),
        lambda s: "pa" + NASAL_OF[s[0].onset] + s[0].vowel + NASAL_OF[s[0].onset] + text(s)[1:],
    ),
    "a toneless copy": Pattern(Language(vowels="á à é è í ì ó ò ú ù ǎ"), lambda s: toneless(str(s[0])) + text(s)),
    "syncope in the base": Pattern(Language(codas="s n l"), syncope),
    "nasal spreading": Pattern(Language("w j h w j t k s p", "a i u", initials="_"), nasalised),
    "first syllable with an onset": Pattern(Language(initials="_ _ _ _ p t k s m l", codas="s n"), first_with_onset),
    "undeclared digraphs": Pattern(
        Language("p t k s m l ng ng sh", "a i u", "l m k", finals="_ t n"),
        lambda s: s[0].onset + s[0].vowel + (s[0].coda or s[1].onset) + text(s),
    ),
}
