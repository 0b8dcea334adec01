"""The sounds of Greek and Cyrillic letters, and of Latin spellings that are not the IPA's."""

from collections.abc import Iterable

from tprnet.forms import sounds

# Greek has its classical values, with the double consonants ζ ξ ψ as affricates so that they form a class.
# A Cyrillic vowel that softens a consonant is the fronted twin of one that does not.
_TABLES = {
    "GREEK": "αa βb γɡ δd εe ζdz ηɛ θtʰ ιi κk λl μm νn ξkx οo πp ρr σs ςs τt υy φpʰ χkʰ ψpf ωɔ",
    "CYRILLIC": "аa бb вv гɡ дd еe жʒ зz иi йj кk лl мm нn оo пp рr сs тt уu фf хx цts чtʃ шʃ щɕ ыɨ эɛ юy яæ "
    "іi єe ґɡ ўw јj љʎ њɲ ћtɕ ђdʑ џdʒ ѕdz әæ өø үy ұʊ қq ғʁ ңŋ һh ҳh ҷdʒ җdʒ ҙð ҫθ",
}
ALPHABETS = {script: {entry[0]: entry[1:] for entry in table.split()} for script, table in _TABLES.items()}
_USUAL = (
    "ng=ŋ ny=ɲ sh=ʃ ch=tʃ zh=ʒ th=θ dh=ð kh=x gh=ɣ ph=pʰ ngw=ŋʷ kw=kʷ gw=ɡʷ ly=ʎ sy=ʃ ty=c dy=ɟ tj=c dj=ɟ nj=ɲ nh=ɲ "
    "mb=ᵐb nd=ⁿd ngg=ᵑɡ ö=ø ü=y ä=æ å=ɔ ı=ɯ ñ=ɲ š=ʃ ş=ʃ č=tʃ ž=ʒ"
)
USUAL_VALUES = dict(entry.split("=") for entry in _USUAL.split())


def readings(segments: Iterable[str]) -> dict[str, str]:
    """IPA for some segments and the rest of their alphabet, if most of their letters are Greek, or Cyrillic.

    Among Latin letters, θ and λ are phonetic symbols, and get no reading here.

    >>> readings(["θ", "ά", "λ"])["θ"], readings(["θ", "a", "l"])
    ('tʰ', {})
    """
    bare = {segment: sounds.decompose(segment)[0].lower() for segment in segments}
    scripts = [sounds.script_of(letters[0]) for letters in set(bare.values()) if letters]
    for script, table in ALPHABETS.items():
        if 2 * scripts.count(script) > len(scripts):
            own = {
                segment: table.get(segment.lower()) or "".join(table[letter] for letter in letters)
                for segment, letters in bare.items()
                if letters and set(letters) <= table.keys()
            }
            return table | {letter.upper(): sound for letter, sound in table.items()} | own
    return {}
