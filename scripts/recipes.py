"""How each bundled model is made from its corpus. Patterns match the names of files."""

MEGABYTES = {"en": 40, "de": 10.3, "fr": 7.4, "es": 7.9, "pt": 7.1, "it": 7.2}
# How many of wordfreq's words join the corpus's own, and their weight in the unigram distribution.
WORD_LIST_SIZES = {"de": 190_000, "fr": 110_000, "es": 140_000, "pt": 110_000, "it": 125_000}
WORD_LIST_WEIGHT = 0.4
CORPUS_WORD_COUNT = 90_000
LETTER_WEIGHT = 4  # Of the stock phrases in letters/.
# The languages whose corpus and word list keep both regional spellings.
MIXED_DIALECTS = ("pt",)

# Large sources on one subject, parliaments above all, count less, and everyday writing more.
# The last match wins.
WEIGHTS = {
    "en": {
        "academic--*": 0.3,
        "academic--plos*": 1.2,
        "business--*": 1.3,
        "business--18f*": 2.5,
        "business--sourcegraph*": 2,
        "dialogue--byu*": 0.5,
        "dialogue--schema*": 0.2,
        "email--*enron*": 0.3,
        "email--*listserve*": 2,
        "fiction--*": 0.8,
        "informal--*": 1.5,
        "informal--stackexchange-*startups*": 0.5,
        "informal--usesthis*": 1,
        "news--*": 1.5,
        "reference--wikipedia*": 0.35,
        "speech--*": 0.25,
        "technical--*": 0.5,
    },
    "other": {
        "speech--*": 0.4,
        "technical--*": 1.2,
        "*fiction--*": 0.4,
        "*eltec*": 0.3,
        "*openstax*": 0.5,
        "informal--*": 3,
        "business--*": 3,
        "news--*": 1.5,
        "*opensource-guide*": 2,
        "*codealltag*": 0.8,
        "*muchocine*": 0.8,
        "*cowsl2h*": 0.8,
        "*tatoeba*": 0.7,
    },
}
# Ring Lardner's stories are misspelled on purpose.
PROOFREAD = {
    "en": (
        "academic--*",
        "business--o*",
        "fiction--[!r]*",
        "fiction--ro*",
        "news--*",
        "reference--*",
        "speech--[sw]*",
    ),
    "other": (
        "academic--*",
        "business--*",
        "news--*",
        "reference--*",
        "speech--*",
        "technical--*",
        "*klexikon*",
        "*opensource-guide*",
        "*storybook*",
    ),
}

# Sources that may be older than a spelling reform. Then what the reforms changed, and what a keyboard may
# lack, as pattern>replacement.
DATED = ("*eltec*", "*machado*", "*europarl*", "*bosque*", "*assembleia*", "*codealltag*", "*freetz*")
RESPELLINGS = {
    "de": "ß>ss ss(?!ch)>ß ss(?!.*ss)>ß ae>ä oe>ö ue>ü",
    "fr": "oe>œ",
    "it": "è$>é é$>è ^pò$>po",
    "es": "^á$>a ^é$>e ^ó$>o ^ú$>u ^(fu|di|vi|ti)[éÉ]$>\\1e ^(di|vi)ó$>\\1o ^fuí$>fui",
    "pt": "ph>f th>t y>i ll>l tt>t pp>p ff>f ü>u éi>ei ôo>oo êe>ee (?<=[aeé])[cp](?=[çt])>",
}
# How much more frequent the new form must be in recent, proofread sources. Below 1, the other form is
# wrong although most writers use it, and wordfreq's entries are corrected too.
RESPELLING_RATIOS = {"de": 1, "fr": 0.05, "es": 5, "pt": 5, "it": 5}
# Words that differ from another word as an old spelling would.
MINIMAL_PAIRS = {"de": "masse massen maße maßen busse bussen buße bußen schoss schoß floss floß ass aß"}

# The sources that the mixers are fitted on.
HELD_OUT = {
    "en": (
        "academic--plos",
        "business--sourcegraph-handbook",
        "business--18f-blog",
        "email--listserve",
        "fiction--frederik-pohl",
        "fiction--dashiell-hammett",
        "informal--inkdroid",
        "informal--mtlynch",
        "informal--rubenerd",
        "informal--stackexchange-firearms",
        "news--digitalgov",
        "reference--oanc-oup-berlitz",
        "technical--aosa",
        "technical--rust-blog",
        "email--letters-listserve",
    ),
    "de": (
        "informal--okfn",
        "technical--debian",
        "business--jugend-hackathons",
        "informal--datenschule",
        "informal--florian-latzel",
    ),
    "fr": ("informal--sametmax", "informal--ludochaordic", "technical--utilitr"),
    "es": ("news--global", "technical--jj"),
    "pt": ("informal--curso-r", "informal--klauslaube", "technical--linux-acessivel"),
    "it": ("informal--andrea", "business--piano", "business--eutopian", "informal--covid19italia"),
}
