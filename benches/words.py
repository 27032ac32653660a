"""Vocabularies for generated people: a head of familiar words, then a long tail of invented ones.

Each list is ordered from common to rare, and is the same whatever seed draws from it.
"""

import numpy as np
import polars as pl


def listed(text: str) -> pl.Series:
    """Split a comma-separated list."""
    return pl.Series([word.strip() for word in text.split(",")])


FIRST_NAMES = listed("""
    James, Mary, Michael, Maria, John, Jennifer, Robert, Linda, David, Elizabeth, William, Patricia, Jose, Jessica,
    Christopher, Sarah, Daniel, Ashley, Joseph, Karen, Anthony, Emily, Juan, Michelle, Matthew, Stephanie, Luis, Ana,
    Kevin, Aaliyah, Mohammed, Olivia, Wei, Priya, DeShawn, Mary Ann, Noah, Fatima, Jane, Jean-Paul, Jo, D'Andre
""")
LAST_NAMES = listed("""
    Smith, Johnson, Williams, Brown, Jones, Garcia, Miller, Davis, Rodriguez, Martinez, Hernandez, Lopez, Gonzalez,
    Wilson, Anderson, Thomas, Taylor, Moore, Jackson, Martin, Lee, Perez, Thompson, White, Harris, Sanchez, Clark,
    Ramirez, Lewis, Robinson, Nguyen, Kim, Patel, Chen, Washington, McDonald, O'Brien, Ali, De La Cruz, St. John, Ng
""")
ACCENTED_FIRST_NAMES = listed("""
    José, María, Jesús, Sofía, Andrés, Ramón, Renée, Zoë, André, Inés, João, François, Chloé, Björn, Łukasz, Søren,
    Thảo, Dũng, Ayşe, Çağla, D’Andre, María José, Мария, Олександр, محمد, 伟, 민준
""")
ACCENTED_LAST_NAMES = listed("""
    García, Rodríguez, Martínez, Hernández, López, González, Pérez, Nguyễn, Muñoz, Peña, Trần, O’Brien, Müller,
    Gonçalves, Côté, Groß, Østergaard, Wałęsa, Dvořák, Yılmaz, Đặng, Иванова, Шевченко, حسن, 王, 김
""")
STREETS = listed("""
    Main, Oak, 2nd, Park, Maple, 1st, 3rd, Washington, Pine, Cedar, Elm, Lake, 4th, Hill, Walnut, Church, Fifth,
    Lincoln, Sunset, Martin Luther King Jr., Ridge, 12th, Spring Valley, St. Mary's, Old Mill, 42nd, Wilkes-Barre,
    Cañada, 125th, Country Club
""")
CITIES = listed("""
    New York, Los Angeles, Chicago, Houston, Phoenix, Philadelphia, San Antonio, San Diego, Dallas, Jacksonville,
    Columbus, Indianapolis, Baltimore, St. Louis, Springfield, Salt Lake City, Winston-Salem, San José, Ft. Worth,
    Lee's Summit, Bayamón, Coeur d'Alene, Española
""")
COUNTIES = listed("""
    Los Angeles, Cook, Harris, Maricopa, Orange, Miami-Dade, Washington, Jefferson, Montgomery, Franklin, Kings,
    San Bernardino, Prince George's, St. Louis, DeKalb, Doña Ana
""")
STATES = listed("""
    CA California, TX Texas, FL Florida, NY New York, PA Pennsylvania, IL Illinois, OH Ohio, GA Georgia,
    NC North Carolina, MI Michigan, NJ New Jersey, VA Virginia, WA Washington, AZ Arizona, TN Tennessee,
    MA Massachusetts, IN Indiana, MO Missouri, MD Maryland, WI Wisconsin, CO Colorado, MN Minnesota,
    SC South Carolina, AL Alabama, LA Louisiana, KY Kentucky, OR Oregon, OK Oklahoma, CT Connecticut, UT Utah,
    PR Puerto Rico, IA Iowa, NV Nevada, AR Arkansas, KS Kansas, MS Mississippi, NM New Mexico, NE Nebraska, ID Idaho,
    WV West Virginia, HI Hawaii, NH New Hampshire, ME Maine, MT Montana, RI Rhode Island, DE Delaware,
    SD South Dakota, ND North Dakota, AK Alaska, DC District of Columbia, VT Vermont, WY Wyoming
""")

ONSETS = listed("""
    B, Bl, Br, C, Ch, Cl, Cr, D, Dr, F, Fl, Fr, G, Gl, Gr, H, J, K, Kr, L, M, N, P, Pr, Qu, R, S, Sch, Sh, Sp, St, T,
    Th, Tr, V, W, Wh, Y, Z
""")
VOWELS = listed("a, e, i, o, u, ai, au, ea, ei, ie, oo, ou")
CODAS = listed("b, ck, d, f, g, k, l, ld, ll, m, mb, n, nd, ng, nn, nt, p, r, rd, rg, rn, rr, s, ss, st, t, tt, v, z")
GIVEN_ENDINGS = listed("a, ah, an, ara, e, el, en, ette, i, ia, iel, in, ina, is, isha, o, on, us, y, yn")
FAMILY_ENDINGS = listed("""
    a, ado, ak, al, an, ano, ard, as, berg, by, e, el, ell, elli, en, er, ers, es, ett, ez, field, ford, i, ian, ic,
    in, ing, ini, ins, is, ito, le, ler, ley, lin, man, mann, ner, o, off, on, os, ova, ovich, ski, son, stein, ton,
    u, wood, y
""")
PLACE_ENDINGS = listed("boro, brook, burg, by, dale, er, field, ford, ham, ing, land, ley, mont, on, port, ton, ville")

ACCENTS = {"a": "áàâãäåạ", "e": "éèêëęễ", "i": "íîïı", "o": "óôõöøơ", "u": "úùüů"}
CYRILLIC = dict(zip("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопкрстувшжыз", strict=True))


def with_tail(head: pl.Series, endings: pl.Series, size: int) -> pl.Series:
    """Extend `head` to about `size` distinct words with pronounceable ones, each a syllable and an ending."""
    parts = [ONSETS, VOWELS, CODAS, endings]
    shape = [len(part) for part in parts]
    chosen = np.unravel_index(np.random.default_rng(size).choice(np.prod(shape), size, replace=False), shape)
    onset, vowel, coda, ending = (part.gather(index) for part, index in zip(parts, chosen, strict=True))
    return pl.concat([head, onset + vowel + coda + ending]).unique(maintain_order=True)


def with_accented_tail(head: pl.Series, endings: pl.Series, size: int) -> pl.Series:
    """Like `with_tail`, but no word is ASCII: most have an accented vowel, and one in twenty is Cyrillic."""
    rng = np.random.default_rng(size)
    tail = with_tail(head.clear(), endings, size)
    spellings = []
    for words in np.array_split(np.arange(len(tail)), 19):
        spelled = tail.gather(words)
        # Each group accents the vowels in an order of its own, and a word takes the first that it has.
        for vowel in rng.permutation(list(ACCENTS)).tolist():
            accented = spelled.str.replace_all(vowel, str(rng.choice(list(ACCENTS[vowel]))), literal=True)
            spelled = spelled.zip_with(is_non_ascii(spelled), accented)
        spellings.append(spelled)
    spellings.append(tail.head(size // 20).str.to_lowercase().str.replace_many(CYRILLIC).str.to_titlecase())
    words = pl.concat(spellings)
    return pl.concat([head, words.gather(rng.permutation(len(words)))]).unique(maintain_order=True)


def is_non_ascii(values: pl.Series) -> pl.Series:
    """Tell which values hold a character outside ASCII."""
    return values.str.len_bytes() != values.str.len_chars()
