"""What a header or a value suggests. A name is only ever one piece of evidence."""

import re
import unicodedata
from functools import cache

from relatum.alignment.data import cells


@cache
def spaced(text: str) -> str:
    """`corrAns`, `Corr_Ans` and `corr.ans` are all "corr ans". Accents go."""
    plain = "".join(
        it for it in unicodedata.normalize("NFKD", text) if not unicodedata.combining(it)
    )
    parted = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", plain).casefold()
    return " ".join(re.findall(r"[^\W_]+", parted))


class Words:
    """`text in words` if it has one of these patterns as whole words."""

    def __init__(self, *patterns: str, unless: "Words | None" = None) -> None:
        self.pattern, self.unless = re.compile(rf"\b({'|'.join(patterns)})\b"), unless

    def __contains__(self, text: str) -> bool:
        return bool(self.pattern.search(spaced(text))) and not (self.unless and text in self.unless)


AGE = Words("age|alter|edad|eta|leeftijd|idade|alder|wiek|how old")
GENDER = Words("gender|sex|geschlecht|sexe|sexo|genero|sesso|genere|geslacht")
GROUP = Words(
    r"groups?|grp|cond|conditions?|treatment|arm|randomi[sz]er|between|alignment|rotation",
    r"\w*gruppe|\w*bedingung|groupe|grupo|gruppo|groep|condicion|condizione|conditie",
)
BACKGROUND = Words(
    r"hand\w*|\w*ndigkeit|language|sprache|country|nationality|ethnicity|education|vision|student",
    r"consent|experimenter|versuchsleit\w*|counterbalanc\w*|order|list|session|sitzung|comments?",
)
MACHINE = Words(
    r"browser|os|platform|device|user ?agent|monitor|viewport|width|height|frame ?rate|version",
    r"date|datum|fecha|time ?stamp|time ?zone|status|finished|completed?|ip|seed|exp start",
)
PERSON = Words(
    r"participante?s?|subject|subj|sub|sbj|ppt?|pid|worker|respondent|person|user|(sub|subj)id",
    r"(participant|subject|worker)(id|nr)|vpn?|vpnr|proband\w*|teilnehm\w*|versuchsperson",
    r"sujet|sujeto|soggetto|proefpersoon",
    unless=Words(*(it.pattern.pattern for it in (AGE, GENDER, GROUP, BACKGROUND, MACHINE))),
)
CODE = Words("id|code|kennung")
ITEM = Words(
    r"items?|stim\w*|cue|image|img|picture|pic|word|probe|exemplar|face|sound",
    r"reiz|bild|wort|mot|estimulo|imagen|palabra|parola|woord",
)
TARGET = Words(
    r"(corr|correct|right|true|expected) ?(ans|answer|resp|response|key|button|choice|option)",
    r"target|solution|expected|cresp|category|(richtige|korrekte) ?\w+|losung|loesung|soll|ziel",
    r"kategorie|(bonne|respuesta|risposta) (reponse|correcta|corretta)|reponse (correcte|attendue)",
)
ANSWER = Words("answer|ans|correct|corr|richtig|korrekt")  # the right one, or the given one
RESPONSE = Words(
    r"response|resp|keys?|choice|chosen|clicked|pressed|selected|selection|guess|given",
    r"antwort|taste|wahl|eingabe|reponse|choix|respuesta|risposta|antwoord",
    unless=TARGET,
)
TIME = Words(
    r"rt|rts|(reaction|response|resp) ?time|latency|rz|(reaktions|antwort)zeit|latenz",
    r"reactietijd|(temps|tiempo|tempo) d[ei] \w+",
)
DURATION = Words("duration|time|ms|dauer|zeit")
BLOCK = Words(r"blocks?|block(nr|num|no)|blk|round|epoch|cycle|runde|bloc|bloque|blocco|blok")
TRIAL = Words(r"trials?|trial(nr|num|no)|durchgang|essai|ensayo")
PRACTICE = Words(
    r"practi[cs]e\w*|prac|pract|warm ?up|example|demo|tutorial|familiari[sz]ation",
    r"ue?bung\w*|probedurchgang|beispiel|pratique|practica|pratica|oefen\w*",
)
FEEDBACK = Words("feedback|fb|rue?ckmeldung")
SCREEN = Words("screen|sender|task|display|part|phase|stage|event|routine|trial type")
# These say how a trial went, so that a `keep` on them would drop missed trials.
OUTCOME = Words(
    r"(in)?correct|corr|acc|accuracy|score|points|reward|outcome|timed? ?out|missed|attempt",
    r"ended on|(zone|response|component|object) (type|name|id|number)",
)
# What the programs record for themselves.
BOOKKEEPING = Words(
    r"this (n|rep n|trial n|index|row t)|(started|stopped|ran)$|^time (elapsed|run|render|show)$",
    r"^time (end|commit|switch)$|^(trial|event) (index|type|number)$|internal node id|^sender",
    r"^(tree node|repeat|question) key$|^(schedule|room|screen|object|page|experiment) id$",
    r"^(screen|page) (number|counter|name)$|^spreadsheet row$|^randomise|^zone (name|type)$",
    r"^(checkpoint|dishonest|attempt|ended on|response type|component name|object (name|number))$",
    r"^meta|completion code|(left|mid|right) button$|quantised$",
)

RIGHT = frozenset((*cells.YES, "correct", "right", "hit", "wahr", "ja", "richtig", "vrai", "oui"))
WRONG = frozenset((*cells.NO, "incorrect", "wrong", "error", "falsch", "nein", "faux", "non"))
GENDERS = frozenset(
    ("female", "male", "woman", "man", "f", "m", "w", "weiblich", "männlich", "femme", "homme")
)
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d\d:\d\d|^1\d{9}(\d{3})?$")
