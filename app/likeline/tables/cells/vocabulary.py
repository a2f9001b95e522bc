"""The words that tables use for units, errors, gaps, runs, totals and months."""

import re

UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:m|g|s|V|A|W|J|N|Pa|Hz|Ω|Ω|[Oo]hms?|F|H|T|C|K|[lL]|M|S|mol|bar|eV|Wh|Ah|B|rad|Bq)"
    r"|[°º] ?[CFK]?|℃|deg(?:rees?)? ?[CF]?|sec|min|h|hrs?|in|ft|mi|lbs?|oz|mph|kph|rpm|psi|atm|mmHg|Torr"
    r"|dBm?|pp[mb]|lx|lux|k?cal|Å|px|AU|a\.u\.)"
    r"(?:\^?-?[0-4]|⁻?[¹²³])?"
)
COMPOUND_UNIT = rf"{UNIT}(?:[/·*]{UNIT}){{0,2}}"

# What a row of units, or of a logger's column types, holds under the names.
_UNIT_NAME = (
    r"(?i:(?:milli|centi|kilo)?(?:volt|amp(?:ere)?|second|minute|met(?:er|re)|gram|newton|watt|count|unit)s?"
    r"|hours|days|years|bits|arb\.?(?: ?units?|\.? ?u\.)?|deg(?:rees)? ?[CFT]?|celsius|kelvin|percent)"
)
UNITS_CELL = re.compile(
    rf"[(\[<].*[)\]>]|(?:in |1/)?{COMPOUND_UNIT}|{_UNIT_NAME}(?:/{_UNIT_NAME})?|[-%‰$€£1]|% ?RH|USD|EUR|GBP"
    r"|±.+|in \(?%\)?|\d{4} ?= ?100|V vs\. .+|#"
    r"|UTC|\d+[sdn]|yr|mo|dy|mn|(?i:sequence|none|unitless|[ymdh]{2,4}(?:[-/.: ][ymdhs]{2,4})+)"
)
# Formats that put the names above several other rows of words.
NAMES_COME_FIRST = re.compile(r'Vernier Format|"?TOA5')
RULE = re.compile(r"(?=.*(?:---|===|___|```|\*\*\*))[-=_+|:*`,; \t]+|```\w+")

# What may follow a number without changing it: a footnote mark or a statistics office's flag.
REMARK = r"[*†‡#]{1,3}|(?:\[\w{1,2}\])+|\((?:[a-z]|est\.?)\)|(?<= )[bdepu]{1,3}"
PLUS_MINUS = r"(?:±|\+/?-)"
ERROR_NAME = re.compile(
    r"(?i:(?<![a-z])(?:[xy]?err(?:ors?|eur|ore|o)?|unc(?:ert(?:aint(?:y|ies))?)?|sigma|s\.?d|sem"
    r"|st(?:d ?)?dev|std|stderr|standard dev\w*|fehler|unsicherheit|incert\w+|onzekerheid)(?![a-z]))"
    r"|σ|^±|^d[xy]$|^u[_(]"
)
# A line with one of these reports on a reading, and starts no new table.
MESSAGE = re.compile(
    r"(?i)^[<>]|^(?:error|err)\b|\b(?:fail\w*|warn\w*|time[d ]*out|lost|broken|absent|sick|invalid|retry\w*"
    r"|overflow|overload|skipped|spill?ed|no (?:data|reading|signal)|not? (?:found|measured)|bdl|dn[fs])\b"
)
RUN_LABEL = re.compile(
    r"(?i)\W*(?:run|trial|step|series|set|data ?set|sweep|scan|cycle|experiment|exp|test|sample|group|table"
    r"|part|versuch|messung|messreihe|essai|série|serie|ensayo|prova|meting)"
    r"[ _#:.=]*(?:\d+|\b[a-z]\b|\b[ivx]+\b)"
)

_SPREADSHEET_ERRORS = (
    r"N/?A\b|NV\b|N/D\b|DIV/0|[¡¿]|(?:VALUE|REF|NUM|NULL|NUL|WERT|ZAHL|BEZUG|VALEUR|NOMBRE|VALOR|SPILL|CALC"
    r"|ERROR)!|NAME\?|NOM\?"
)
MISSING = re.compile(
    rf"(?i:n[./]?[ad]\.?|[-+]?nan|nat|<na>|null|nil|none|missing|no data|k\.a\.|[-+]?(?:inf|infinity|∞))"
    rf"|[-–—.?*:_…]+|[$€£] *-|\\N|#(?:{_SPREADSHEET_ERRORS}).*|#{{3,}}|Err:\d+"
    r"|: [a-z]{1,3}|-?[01]\.#(?:IN[DF]|QNAN)\d*"
)
HASH_COMMENT = rf"#(?!{_SPREADSHEET_ERRORS}|#{{2,}}[,;\t])"

# A count ("Missing: 3") is no mark, so only the usual stand-ins are taken: negative, or a run of nines.
DECLARED_MISSING = re.compile(
    r"(?:missing|no[ _-]?data|fill[ _]?value|fehlwert|fehlend|manquant)"
    r"(?:[^\d\n]{0,40}?|[^\d\n]{0,120}(?=-999))"
    r"(?<![\w.])(-\d+(?:[.,]\d+)?(?:e[-+]?\d+)?|99+(?:[.,]\d+)?(?!\d)|1(?:\.0*)?e\+?\d\d)",
    re.IGNORECASE,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


# These never name an observation.
TOTALS = _words(
    "total totals subtotal sub-total sub_total grand_total sum sums mean average avg σ ∑ summe gesamt "
    "insgesamt gesamtsumme gesamtergebnis zwischensumme mittelwert durchschnitt totaux somme moyenne "
    "sous-total total_général total_general total_geral totales suma promedio totale somma soma média totaal "
    "gemiddelde eindtotaal totalt summa i_alt yhteensä razem ogółem średnia celkem összesen toplam "
    "итого всего сумма среднее σύνολο 合计 总计 合計 總計 平均 합계"
)
# These can be names too (Max, Media), so the numbers or the row's place must agree.
SUMMARIES = _words(
    "min max minimum maximum median count n sd std stdev stddev std_dev st_dev standard_deviation variance "
    "var se sem range all overall media som slope intercept standardabweichung écart-type standard_error "
    "std_error std_err stderr uncertainty cv rsd r2 r² r^2 gradient correlation ave"
)
# These head a column of labels, and are no label themselves.
LABEL_NAMES = _words(
    "name names label id sample samples sample_name sample_id specimen subject participant patient student "
    "group treatment condition category item product species gene site station location city state region "
    "country conc concentration dose wavelength time date year month well trial run replicate probe land"
)
# Each pair is read as 1 and 0.
YES_AND_NO = tuple(
    tuple(pair.split("/"))
    for pair in _words(
        "true/false yes/no t/f y/n wahr/falsch ja/nein ja/nee vrai/faux oui/non verdadero/falso vero/falso "
        "sí/no si/no sì/no sim/não"
    )
)

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # juin or juillet
}
