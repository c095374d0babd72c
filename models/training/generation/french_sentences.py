"""Fluent French sentences from a small grammar: everyday ones, and ones that only look disfluent.

`{name}` is a phrase or a word of that class, `{name=}` the same one as last time, and `(a|b)` a choice.
"""

# A pattern is one line, however long.
# ruff: noqa: E501

import random
import re


def _choices(text: str) -> list[str]:
    return [choice.replace("_", " ") for choice in text.split()]


CLASSES = {
    "day": _choices("lundi mardi mercredi jeudi vendredi samedi dimanche"),
    "when": _choices("demain hier aujourd'hui après-demain avant-hier"),
    "month": _choices("janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
    "spelled": _choices(
        """deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-huit vingt
        vingt-cinq trente quarante cinquante soixante quatre-vingts cent deux_cents cinq_cents mille trois_mille"""
    ),
    "rank": _choices("premier deuxième troisième quatrième cinquième sixième dernier prochain"),
    "name": _choices(
        """Paul Anne Luc Camille Hugo Inès Karim Léa Nicolas Chloé Antoine Fatima Pierre Élodie Yann Nadia Louis
        Manon Olivier Sarah Bruno Alice Samir Hélène"""
    ),
    "surname": _choices(
        "Dupont Bernard Petit Moreau Laurent Roux Fournier Nguyen Benali Garnier Faure Blanc"
    ),
    "place": _choices(
        "Paris Nice Rennes Brest Dijon Metz Genève Bruxelles Montréal Grenoble Tours Reims Strasbourg Dakar Angers"
    ),
    "he_thing": _choices(
        """rapport dossier contrat budget planning document fichier message courrier formulaire projet compte
        ordinateur appareil tableau bilan ticket chèque lien abonnement agenda logiciel téléphone badge"""
    ),
    "she_thing": _choices(
        """commande lettre demande note liste offre carte présentation voiture clé adresse application étude
        imprimante proposition copie page photo ligne attestation synthèse"""
    ),
    "things": _choices(
        "places chaises exemplaires pages clients postes billets boîtes chambres articles dossiers"
    ),
    "unit": _choices("euros dollars jours semaines mois ans minutes heures kilos mètres kilomètres"),
    "role": _choices(
        "directeur médecin responsable comptable client collègue conseiller avocat gardien voisin"
    ),
    "quality": _choices(
        "simple rapide facile difficile utile grave calme propre vide large efficace pratique rouge jaune possible"
    ),
    "verb": _choices(
        """envoyer vérifier signer annuler imprimer relire modifier préparer valider chercher payer garder ouvrir
        fermer acheter vendre changer supprimer ajouter partager terminer recevoir prendre"""
    ),
    "verbed": _choices(
        "envoyé vérifié signé annulé imprimé relu modifié préparé validé payé gardé ouvert fermé acheté vendu reçu pris"
    ),
    "we_self": _choices(
        """voyons parlons retrouvons occupons excusons engageons demandons connaissons réunissons préparons
        couchons souvenons promenons adaptons appelons rendons efforçons sommes_vus sommes_trompés étions_dit"""
    ),
    "you_self": _choices(
        """inquiétez rendez occupez sentez rappelez installez inscrivez présentez adressez demandez trouvez
        moquez dépêchez déplacez engagez êtes_inscrit êtes_trompé étiez_plaint plaignez servez"""
    ),
    "notion": _choices(
        """accès achat accueil entrée usage envoi état image objet origine option équipe école entreprise
        installation inscription utilisation information énergie assurance urgence essai"""
    ),
    "letter": list("BCDFGLMNPRST"),
}

_PHRASES = {
    "person": "({name}|{name}|{name} {surname}|(monsieur|madame) {surname}|(le|mon|votre) {role})",
    "object": "((le|le|un|mon|votre|notre|son) {he_thing}|(la|la|une|votre|notre|cette) {she_thing}|(les|des|mes|vos|ces) {things}|{number} {things}|l'{notion}|(le {he_thing}|une {she_thing}|les {things}) {of})",
    "time": "({day}|{day} (matin|soir|prochain|après-midi)|{when}|à {number} heures|à {number} h|en {month}|le {number} {month}|dans {number} {unit}|avant {day}|pour {day}|ce (matin|soir)|la semaine (prochaine|dernière)|vers (midi|minuit))",
    "where": "(à {place}|à {place}|en salle {number}|au {rank} étage|chez {person}|dans le (bureau|couloir|hall|placard|parking)|sur le (site|serveur|bureau)|à (gauche|droite)|en (haut|bas)|à la (gare|poste|banque|mairie))",
    "lead": "(||||||||donc |et |mais |alors, |oui, |bon, |je pense que |je crois que |d'accord, |du coup, |en fait, |non, |{name}, )",
    "wish": "(je (vais|dois|peux|veux|voudrais)|(on|il|elle|{name}) (va|doit|peut|veut|devrait|pourrait)|nous (allons|devons|pouvons)|vous (pouvez|devez|allez)|il (faut|faudrait)|tu (peux|dois)|ils (vont|doivent)|(je ne peux|on ne va|il ne faut) pas)",
    "act": "({verb} {object}|{verb} {object} {time}|{verb} {object} {where}|(appeler|prévenir|voir|inviter) {person} {time}|(donner|envoyer|montrer|rendre) {object} à {person}|(aller|passer|rester|travailler) {where}|(venir|partir|commencer|finir|rappeler) {time}|(payer|compter|prévoir) {number} {unit}|(le|la|les) {verb} {time}|parler (de {object}|avec {person}))",
    "clause": "({wish} {act}|{wish} {act}|{wish} {act}|(j'ai|on a|il a|elle a|nous avons|vous avez|ils ont|{person} a|je n'ai pas|on n'a pas) {verbed} {object} ({time}||)|(le rendez-vous|le départ|la séance|la visite|le cours) (est|sera|était|commence) ({time}|{where})|(c'est|c'était|ce n'est pas|ce sera) ({quality}|{time}|{where}|pour {person})|{object} (est|semble|n'est pas) (très |assez |trop |||){quality}|(ça fait|il reste|il y a|il manque|ça prend) {number} ({unit}|{things})|(je suis|il est|on est|nous sommes|j'habite|{person} travaille) {where}|j'ai besoin de {object}|le (numéro|total|prix) est {number})",
    "of": "(de {notion}|de {notion}|de l'{notion}|de l'{notion}|du {he_thing}|de {he_thing}|de la {she_thing}|de {she_thing}|des {things}|de {place}|du {role}|d'un {he_thing}|d'une {she_thing})",
    "term": "(pardon|désolé|désolée|excusez-moi|non|enfin|en fait|attendez|ah non|mais non)",
    "twice": "(très|très|trop|tout|vraiment|super|bien)",
    "answer": "(oui|non|ouais|si|bon|ok|voilà|d'accord|merci|allez|bien sûr|attends|vite|c'est ça|bravo|ah|pardon|bonsoir|attention|jamais|lentement|stop|encore|écoutez|exactement|parfait)",
}

_EVERYDAY = """
{lead}{clause}.
{lead}{clause}.
{lead}{clause}.
{lead}{clause}(, et|, mais| et| parce que|, donc) {clause}.
(si|quand|comme) {clause}, {clause}.
(est-ce que|pourquoi|quand est-ce que) {clause}?
(pouvez-vous|peux-tu|faut-il|voulez-vous) {act}?
{person} (dit|pense|m'a dit|sait) que {clause}.
(merci de|n'oubliez pas de|il suffit de) {act}.
({time}|{where}|{object}|{number} {unit}).
"""

_LOOKS_DISFLUENT = """
{lead}nous nous {we_self} ({time}|{where}|souvent).
{lead}vous vous {you_self} ({time}|{where}|trop|de {object}).
(si|quand|est-ce que|il faut que|pourquoi) (vous vous {you_self}|nous nous {we_self}) ({time}|{where}|), {clause}.
(nous, nous (avons|allons|pensons)|vous, vous (avez|pouvez)|elle, elle (va|a)|moi, je (vais|dois)|lui, il (veut|a)) {verb} {object}.
(elle, elle|lui, lui aussi, il|elles, elles) (a dû|a pu|a voulu|vient de) {act}.
(ça, ça|ça, ça|ça, c'est|tout ça, ça) (va|marche|dépend|compte), {clause}.
(c'est|voici|on a|il manque) (un|une|l'un|l'une|chacun|deux|le dernier) (des|de nos|de ces) {things}(| les plus {quality}s).
(c'est|on a pris) (le|la) (plus|moins) {quality} (des|de tous les|de ces) {things}.
{clause} (parce que|alors que|sauf que|tandis que|même si|comme) (quand|si|comme) {clause}, {clause}.
(j'ai|on a|il a) (de la chance|du mal|de la peine|de quoi|l'idée|le temps|des raisons|l'habitude) de {act}.
{wish} {act} (pour|avant de|afin de|au lieu de|en vue de) {act}.
(ceux|les {things}) non (signés|payés|prévus|lus|disponibles|conformes|utilisés) sont {where}.
{object} non (valide|conforme|disponible|modifiable|prioritaire) (est|reste) {where}.
{wish} non seulement {act}, mais aussi {act}.
(à la fin|en fin|avant la fin|jusqu'à la fin|depuis la fin|vers la fin) (de {object}|de {month}|de journée|de la semaine), {clause}.
{wish} {act} (ou non|oui ou non|ou pas), {clause}.
c'est (un bon|le bon|un très bon|le même genre de|ce genre de|un genre de) {he_thing}(| pour {person}).
{wish} {act} (d'ici à|jusqu'à|de près de|à partir de|à plus de|pour dans|d'environ) {number} {unit}.
(ce que|ce qui|tout ce que) (je veux|compte|on fait|il dit), c'est (que {clause}|de {act}|ce que {person} a {verbed}).
{wish} {verb} {object} {of} {of}.
(le {he_thing}|la {she_thing}|l'{notion}) {of} {of} ({of}|) est {quality}.
(dans|sur|pour|avec) {object} {of}, {object} {of} est {where}.
(il m'a dit|elle a répondu|je pense que|on a dit|je vous réponds|je dois dire) (non|non|pardon), {clause}.
(quand|si|comme) (on|il|elle) (veut|peut|doit|sait|a fini), (on|il|elle) (peut|doit|va|veut) {act}.
(pour|avec|chez|sans) (moi|toi|lui|eux), (pour|avec|chez) (nous|vous|elle|{name}), {clause}.
(il a|on a|j'ai) {verbed} {object}, (il a|on a|j'ai) {verbed} {object}.
({object}|ce qui) est {quality} (est|et reste|sera) {quality=}.
{wish} faire faire {object}.
{lead}(c'est|il est|c'était|je trouve ça) {twice}(,|) {twice=} {quality}.
{answer}(,|) {answer=}, {clause}.
{clause}. {answer}, {answer=}.
(le code|le numéro|la référence|mon téléphone) (est|c'est) {number} {number=} {number} ({number=}|).
(ça s'écrit|le code est) {letter} {letter} {letter=} {letter}.
(oh|ah|ouh) (là là|la la|là là là|la la la)(,|.) {clause}.
{clause}, (enfin bref|enfin voilà|enfin bon|enfin je crois|enfin je pense|enfin presque|non mais vraiment)(.|, {clause}.)
{term}, {clause}.
{clause}. {term}, {clause}.
{clause}? (Non|Non|Pardon|Désolé), {clause}.
{clause}, (non|hein|pardon)?
(il a dit|elle a répondu|je crois que|c'est|on a voté|j'ai dit) non (à {person}|{time}|pour {object}).
{wish} (enfin|plutôt|en fait) {act}.
(j'ai|on a|elle a|nous avons) (enfin|plutôt|en fait) {verbed} {object}.
(c'est|il est|{object} est) (enfin|plutôt|non|en fait) {quality}.
{wish} {act}, (et enfin|puis enfin|ou bien|et non|et non pas|plutôt que de|sans|ou|et|pour) {act}.
{clause}, (et non|pas|non pas|mais pas|plutôt que|ou|et|et aussi) ({time}|{where}).
(je suis désolé|nous sommes désolés|je vous demande pardon|il demande pardon) (pour {object}|de {verb} {object}|, {clause}).
(ce que je veux dire, c'est que|je veux dire que|je voulais dire à {name} que|vous voyez ce que je veux dire, ) {clause}.
{wish} {verb} {object}, {object} (et|ou) {object}.
{wish} {verb} {object} (et|ou|avec|mais pas) {object}.
(on parle de|ça dépend de|il s'agit de) {object}(, de {object}|) (et|ou) de {object}.
(on passe|je serai|il y a des bureaux) (à {place}, à {place}|{where}, {where}|{day}, {day}) (et|ou|puis) ({where}|{day}).
{wish} {act}, {wish=} {act}( et {wish=} {act}|).
{wish} {act} (et|mais|ou|parce que|si|quand) {wish=} {act}.
{clause}. {clause}.
{clause}, {clause}.
(je pense|je crois|je sais|j'espère|je vous dis) que je (vais|peux|dois) {act}.
(il dit|il pense|il faut|il sait) que il (va|peut|doit) {act}.
(entre|de) {number} (et|à|ou) {number} {unit}, {clause}.
(de {day} à {day}|de {place} à {place}|du {number} au {number} {month}), {clause}.
{clause} (de temps en temps|peu à peu|côte à côte|face à face|mot à mot|de moins en moins|au jour le jour|au fur et à mesure|tout à fait|coûte que coûte|heure par heure|de mieux en mieux|quand même|d'un jour à l'autre).
(le {he_thing}|la {she_thing}) de (la {she_thing}|le {role}) de {person} est {quality}.
le {he_thing} de {month} et le {he_thing=} de {month} sont {where}.
(plus|moins) {clause}, (plus|moins) {clause}.
(ni {object} ni {object}|soit {time}, soit {time}), {clause}.
{wish} {verb} {object}. {object=} est {quality}.
(vous pouvez vous|nous allons nous|je vais vous|vous allez nous|on va en|il va le|je vais la) {verb} {time}.
"""

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)(=?)\}")
_SPELLINGS = (
    (r"\b([jmtsdnl]|qu)e (?=[aeiouéèêAÉIO])", r"\1'"),
    (r"\bla (?=[aeiouéè])", "l'"),
    (r"\bsi il", "s'il"),
    (r"\bde le\b", "du"),
    (r"\bde [ld]es\b", "des"),
    (r"\bà le\b", "au"),
    (r" ,", ","),
    (r" \.", "."),
)


def everyday_sentence(rng: random.Random) -> list[str]:
    return _sentence(_EVERYDAY, rng)


def deceptive_sentence(rng: random.Random) -> list[str]:
    """Meant repeats, lists, parallel phrases, and editing terms in their plain sense."""
    return _sentence(_LOOKS_DISFLUENT, rng)


def _sentence(patterns: str, rng: random.Random) -> list[str]:
    in_digits = rng.random() < 0.5
    last: dict[str, str] = {}

    def fill(match: re.Match[str]) -> str:
        name = match[1]
        if match[2] and name in last:
            return last[name]
        if name in _PHRASES:
            last[name] = expand(_PHRASES[name])
        elif name == "number":
            digits = str(rng.randint(2, rng.choice((12, 30, 99, 5000))))
            last[name] = digits if in_digits else rng.choice(CLASSES["spelled"])
        else:
            last[name] = rng.choice(CLASSES[name])
        return last[name]

    def expand(text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
        return _SLOT.sub(fill, text)

    text = " ".join(expand(rng.choice(patterns.strip().split("\n"))).split())
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return re.sub(r"(^|[.?] )(\w)", lambda match: match[1] + match[2].upper(), text).split()
