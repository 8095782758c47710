"""What a header means, where a program's convention or its plain name says so."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=10_000)
def spaced(text: str) -> str:
    """`corrAns`, `Corr_Ans` and `corr.ans` are all "corr ans". Accents go, and so does what a
    program puts before a name, as in Gorilla's "Spreadsheet: image"."""
    text = re.sub(r"^(Spreadsheet:|url\.)|\[\w+\]$", "", text)
    plain = "".join(
        it for it in unicodedata.normalize("NFKD", text) if not unicodedata.combining(it)
    )
    parted = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", plain).casefold()
    return " ".join(re.findall(r"[^\W_]+", parted))


class Names:
    """`header in names` if the whole header, once `spaced`, is one of these patterns."""

    def __init__(self, *patterns: str, unless: "Names | None" = None) -> None:
        self.pattern, self.unless = re.compile("|".join(patterns)), unless

    def __contains__(self, header: str) -> bool:
        if self.unless and header in self.unless:
            return False
        return bool(self.pattern.fullmatch(spaced(header)))


def containing(*words: str) -> Names:
    """The names that have one of these words anywhere."""
    return Names(rf"(.* )?({'|'.join(words)})( .*)?")


NUMBERED = "( ?(n|nr|no|num|number|index|idx|count))?"
ANSWERS = "(ans|answer|resp|response|key|keys|button|choice|option|side|label|category)"

PARTICIPANT = Names(
    r"(participante?|subject|subj|sub|sbj|ppt?|worker|respondent|vpn?|proband|teilnehmer"
    r"|versuchsperson|sujet|sujeto|soggetto|proefpersoon)( ?(id|nr|no|num|number|code))?",
    r"participant (public|private) id|prolific ?p?id|pid",
)
_SHOWN = (
    "(item|stim|stimulus|stimuli|cue|image|img|picture|pic|word|probe|sample|question|exemplar"
    "|symbol|face|sound|reiz|bild|wort|mot|estimulo|imagen|palabra|parola|woord)"
    "( ?(file|filename|name|path|id))?"
)
ITEM = Names(_SHOWN)
PART_OF_ITEM = Names(rf"{_SHOWN} ?(\d|left|right|l|r|a|b)", rf"(left|right) ?{_SHOWN}")
# From the surest to the least sure. E-Prime's is Object.CRESP.
TARGETS = (
    Names(
        rf"(corr|correct|true|expected|needed|required) ?{ANSWERS}",
        r"right ?answer|(.+ )?cresp|solution|(richtige|korrekte) ?(antwort|taste)|loe?sung",
        r"(bonne|respuesta|risposta) (reponse|correcta|corretta)|reponse (correcte|attendue)",
    ),
    Names(rf"target( {ANSWERS})?|answer|correct|corr"),
    Names("category|cat|kategorie"),
)
# PsychoPy's is component.keys or .clicked_name, and E-Prime's is Object.RESP.
RESPONSE = Names(
    r"response|resp|choice|chosen|key|key ?press(ed)?|button pressed|pressed|typed|guess",
    rf"(participant|subject|given|chosen|typed|pressed|selected) {ANSWERS}|response key",
    r"antwort|taste|wahl|eingabe|reponse|choix|respuesta|risposta|antwoord",
    r".+ (keys|clicked name|resp)",
    unless=Names(TARGETS[0].pattern.pattern, r"(target|valid|allowed|possible) .*"),
)
MAY_HOLD_ANSWERS = Names(
    RESPONSE.pattern.pattern, r".+ (response|choice|text)", unless=RESPONSE.unless
)
SCORE = Names(
    r"(.+ )?(correct|corr|acc|accuracy)|iscorrect|richtig|korrekt",
    unless=containing(r"prev\w*|last|total|n|num|sum|mean|cum\w*|side|left|right"),
)
REWARD = containing(r"rewards?|rew|outcome|points|payoff|win|won|gain|reinforce\w*|score")
PLAIN_REWARD = Names("reward|outcome|points|payoff|reinforcement")
TIME = Names(
    r"rt( ms| s)?|(reaction|response|resp) ?(time|rt)|latency|rz|(reaktions|antwort)zeit",
    r"reactietijd|(temps|tiempo|tempo) d[ei] (reaction|reponse|reaccion|respuesta|reazione)",
)
BLOCK = Names(
    rf"(block|blk|round|epoch|runde|bloc|bloque|blocco|blok){NUMBERED}",
    r"blocks?( loop| list)? (this n|sample)",  # the counter of a loop in PsychoPy and E-Prime
)
TRIAL = Names(rf"(trial|durchgang|essai|ensayo){NUMBERED}")
SESSION = Names(rf"(session|sess?|sitzung|sesion|sessione|sessie){NUMBERED}")
DAY = Names(rf"(test ?)?(day|visit){NUMBERED}")
# In the order in which they are tried. The first two are E-Prime's and Gorilla's.
DATES = (
    Names("session start date time utc|utc timestamp"),
    Names("date|datum|fecha|(start|session|test) ?date|date ?time|exp start|utc date( and time)?"),
    Names("time ?stamp|start ?time|started( at)?|recorded at"),
)
GROUP = Names(
    r"group|grp|cond|condition|treatment|randomi[sz]er( \w+){0,3}",
    r"gruppe|bedingung|groupe|grupo|gruppo|groep|condicion|condizione|conditie",
)
AGE = Names("age( years| in years)?|alter|edad|leeftijd|idade|alder|wiek")
GENDER = Names("gender|sex|geschlecht|sexe|sexo|genero|sesso|geslacht")
PRACTICE = containing(
    r"practi[cs]e\w*|prac|pract|warm ?up|tutorial|familiari[sz]ation|example",
    r"ue?bung\w*|probedurchgang|pratique|practica|pratica|oefen\w*",
)
# Screens and keyboards that are no part of the task.
ASIDE = containing(
    r"instr\w*|welcome|consent|survey|questionnaires?|demographics?|debrief\w*|break|rest|pause",
    r"fullscreen|preload",
)
# What the programs record for themselves.
MACHINE = containing(
    r"browser|os|platform|device|user ?agent|monitor|viewport|frame ?rate|version|status|seed",
    r"this (n|rep n|trial n|index|row t)|(started|stopped|ran)$|^time \w+$|time ?zone|^sender",
    r"^(trial|event) (index|type)$|internal node id|^(tree node|repeat|question) key$|^meta",
    r"^(schedule|room|screen|object|page|experiment|task) (id|name|number|counter)$|^randomise",
    r"^(zone|response|component) (name|type)$|spreadsheet row|completion code|^(utc|local)",
    r"checkpoint|dishonest|attempt|ended on|quantised|(left|mid|right) button$|exp name",
    r"(onset|offset|finish|rt) (time|delay)|duration error",
)
# The values of such a column never go into a message, a log or a draft.
PERSONAL = containing(
    AGE.pattern.pattern,
    GENDER.pattern.pattern,
    r"\w*birth\w*|born|dob|geb\w*|naissance|(first|last|full|sur|user|participant) ?name|^name$",
    r"e ?mail|phone|address|ip|post ?code|zip|initials|ethnic\w*|race|comments?",
)


def is_clue(header: str) -> bool:
    """Whether a column may tell the order of runs, or hold answers, though no key names it."""
    known = (SESSION, DAY, *DATES, MAY_HOLD_ANSWERS)
    return header == "trial_index" or any(header in each for each in known)
