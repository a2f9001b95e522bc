"""What a cell's shape says about it.

A shape is a cell with every digit written as 0. A million cells have only a few shapes, so each shape is
matched once, and its form then reads all the cells of that shape from their digits alone.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.vocabulary import COMPOUND_UNIT, MONTHS, PLUS_MINUS, REMARK

Digits = NDArray[np.uint8]  # the digit characters of cells of one shape, a row for each cell
Floats = NDArray[np.float64]
Order = Literal["day-first", "month-first", "year-first"]

LONGEST_VALUE = 120
SECONDS_A_DAY = 86_400

_PLAIN_SIGNS = str.maketrans("−–‐‑\u00a0\u202f\u2009’", "----   '", "\u200b\u200e\u200f\ufeff")
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr\.?|zł|Kč|Rs\.?)"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) ?(?:{_CURRENCY} *)?(?P<sign>[-+(]?)"
    r"(?P<whole>0{1,3}(?P<group>[., '])(?:00(?P=group))*000(?:(?P=group)000)*|0*)"
    r"(?:(?P<mark>[.,])(?P<fraction>0*))?(?:[eEdD](?P<exponent>[-+]?0+))?"
    rf"(?P<after>[-)]?) *(?:{_CURRENCY}|[%‰]|(?P<unit>{COMPOUND_UNIT}))?(?P<close>\)?)"
    rf"(?: ?(?P<remark>{REMARK}))?"
)
# 5,- is five and 5. shows no decimal mark, but 13.5. is a day in May.
_NO_CENTS = re.compile(r"(?<=0)(?:[.,]-+|(?<!\.0)(?<!\.00)\.)(?= ?€?$)")
_WITH_ERROR = re.compile(rf"\(?(.*?0.*?) ?{PLUS_MINUS} ?([0.,]+(?:[eE][-+]?0+)?)\)?( ?[^0]*)")
_WITH_LAST_DIGITS = re.compile(r"([-+]?0+[.,](0{1,9}))\((00?)\)( ?[^0]*)")  # 9.81(5)
_UNDECIDED = re.compile(r"0{1,3}[.,]000")

_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "BST": 1}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"WET": 0, "WEST": 1, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_CLOCK = (
    r"(?P<hour>0{1,5})(?::(?P<minute>00|0(?=:))(?::(?P<second>00?)(?:[.,:](?P<part>0{1,12}))?)?"
    r"|(?= ?[AaPp]))"
    r"(?: {0,2}(?P<half>[AaPp])\.? ?[Mm]\.?| Uhr)?"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)}))?(?: ?(?P<east>[-+])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?)?"
)
_NAME = r"(?P<name>[^\W\d]{3,10})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>0000|00)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        *(
            rf"(?:[^\W\d]{{2,10}}\.?,? )??{day}(?:(?:[T_:]|,? +| at | - ){_CLOCK})?"
            for day in (
                r"(?P<year>0000)(?P<by>[-/.]|\. )(?P<month>00?)(?P=by)(?P<day>00?)\.?",
                rf"(?P<day>00?)(?P<by>[-/.]|\. )(?P<month>00?)(?P=by)(?P<either>){_YEAR}",
                rf"{_DAY}(?: de |[-/ ])?{_NAME}(?: de |, |[-/ ])?{_YEAR}",
                rf"{_NAME}[-/ ]+{_DAY}(?:, ?|[-/ ]){_YEAR}",
                rf"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}",
                r"(?P<year>0000)[年년] ?(?P<month>00?)[月월] ?(?P<day>00?)[日일]",
            )
        ),
        rf"\w{{3}} {_NAME} +{_DAY} {_CLOCK} (?P<year>0000)",
        r"(?P<year>0000)(?P<month>00)(?P<day>00)T(?P<hour>00)(?P<minute>00)(?P<second>00)Z?",
        r"(?P<year>0000)(?:[-/]|[- ]?M)(?P<month>00)",
        r"(?P<month>00?)[-/](?P<year>0000)",
        rf"{_NAME}(?:[-/]|,? (?=0000)){_YEAR}",
        rf"(?P<year>0000)[-/ ]{_NAME}",
        r"(?P<year>0000)[- ]?Q(?P<quarter>0)",
        r"Q(?P<quarter>0)[-/ ](?P<year>0000)",
        _CLOCK,
        rf"(?P<days>0{{1,4}}) ?d(?:ays?)?,? {_CLOCK}",
        r"(?P<minute>00?):(?P<second>00?)[.,](?P<part>0{1,12})",
        r"(?:(?P<hour>0{1,3}) ?h(?:rs?)? ?)?(?P<minute>00?) ?(?P<worded>m)(?:ins?)?"
        r"(?: ?(?P<second>00?)(?:[.,](?P<part>0{1,12}))? ?s(?:ecs?)?)?",
    )
]


def present(values: Floats) -> Floats:
    """Return the values that are not NaN."""
    return values[~np.isnan(values)]


@dataclass(frozen=True)
class NumberForm:
    template: str  # as `float` would like it, with 0 for each digit
    decimal: str  # the decimal mark that the shape shows or implies, or ""
    undecided: bool  # 0,000 or 0.000: the mark may part thousands instead
    unit: str
    is_percent: bool
    has_remark: bool  # 5* or 5[1]
    error: "NumberForm | None" = None  # of what follows ±

    def read(self, digits: Digits, *, as_thousands: bool = False) -> Floats:
        template = self.template.replace(".", "") if as_thousands else self.template
        pattern = np.frombuffer(template.encode(), np.uint8)
        spelt = np.tile(pattern, (len(digits), 1))
        spelt[:, pattern == ord("0")] = digits[:, : template.count("0")]
        with np.errstate(over="ignore", under="ignore"):
            values = spelt.view(f"S{len(pattern)}").ravel().astype(np.float64)
        values[np.isinf(values)] = np.nan
        return values

    def read_errors(self, digits: Digits, values: Floats) -> Floats | None:
        """Return the errors of cells such as 9.05 ± 0.1 or 9.05 ± 2%, or None if they have none."""
        if self.error is None:
            return None
        digits = digits[:, self.template.count("0") :]
        errors = self.error.read(digits)
        if self.error.undecided and self.decimal not in ("", self.error.decimal):
            errors = self.error.read(digits, as_thousands=True)
        return errors * np.abs(values) / 100 if self.error.is_percent else errors


@dataclass(frozen=True)
class DateForm:
    match: re.Match[str]

    def part(self, name: str) -> str | None:
        return self.match.groupdict().get(name)

    @property
    def is_clock(self) -> bool:
        return self.part("year") is None

    @property
    def either_order(self) -> bool:
        return self.part("either") is not None

    @property
    def may_start_with_year(self) -> bool:
        return self.either_order and self.part("year") == self.part("day") == self.part("month") == "00"

    @property
    def is_dotted(self) -> bool:
        return (self.part("by") or "").startswith(".")

    def read(self, digits: Digits, order: Order = "day-first") -> Floats:
        """Days since 1970-01-01, in UTC where the cell names a zone. NaN where no such date exists."""
        hour, minute, second = (self._field(digits, name) for name in ("hour", "minute", "second"))
        valid = (minute < 60) & (second <= 60) & (self.is_clock | (hour <= 24))
        hour = hour + 24 * self._field(digits, "days")
        if half := self.part("half"):
            valid = valid & (hour <= 12)
            hour = hour % 12 + (12 if half in "Pp" else 0)
        east = self._field(digits, "zone_hour") * 60 + self._field(digits, "zone_minute")
        east = (-east if self.part("east") == "-" else east) + 60 * _ZONES.get(self.part("zone") or "", 0)
        seconds = (hour * 60 + minute - east) * 60 + second
        fraction = self._field(digits, "part") / 10 ** len(self.part("part") or "")
        days = 0.0 if self.is_clock else self._days(digits, order)
        return np.where(valid, (days * SECONDS_A_DAY + seconds + fraction) / SECONDS_A_DAY, np.nan)

    def spans_years(self, digits: Digits) -> bool:
        """Whether cells such as 2010-11 and 2011-12 are seasons or runs of years, not months."""
        if self.part("day") or self.part("year") != "0000" or self.part("month") != "00" or len(digits) < 2:
            return False
        ends = self._field(digits, "month")
        spans = (ends - self._field(digits, "year")) % 100
        return bool((spans == spans[0]).all() and (spans[0] == 1 or (spans[0] < 10 and ends.max() > 12)))

    def _days(self, digits: Digits, order: Order) -> Floats:
        year, month, day = (self._field(digits, name) for name in ("year", "month", "day"))
        if order == "year-first":
            year, day = day, year
        if self.part("year") == "00":
            year += np.where(year < 69, 2000, 1900)
        if name := self.part("name"):
            month += MONTHS[name.lower()]
        elif self.part("quarter"):
            month = self._field(digits, "quarter") * 3 - 2
        if not self.part("day"):
            day += 1
        if order == "month-first":
            day, month = month, day
        months = (year - 1970) * 12 + month - 1
        calendar = np.arange(months.min(), months.max() + 2).astype("datetime64[M]")
        starts = calendar.astype("datetime64[D]").astype(np.int64)
        first, following = starts[months - months.min()], starts[1:][months - months.min()]
        valid = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
        return np.where(valid, first + day - 1, np.nan)

    def _field(self, digits: Digits, name: str) -> NDArray[np.int64]:
        """A single 0, which stands for any row, if the cells have no such part."""
        zeros = self.part(name)
        if not zeros:
            return np.zeros(1, np.int64)
        start = self.match.string.count("0", 0, self.match.start(name))
        field: NDArray[np.signedinteger] = np.zeros(len(digits), np.int16 if len(zeros) <= 4 else np.int64)
        for place in range(start, start + len(zeros)):
            field *= 10
            field += digits[:, place] - ord("0")
        return field.astype(np.int64)


@lru_cache(maxsize=4096)
def form_of(shape: str) -> NumberForm | DateForm | None:
    if "0" not in shape or len(shape) > LONGEST_VALUE:
        return None
    # Spreadsheets guard text with '12 or ="12".
    shape = shape.translate(_PLAIN_SIGNS).strip().removeprefix("=").strip("'\"")
    return _number_form(shape) or _date_form(shape)


def _number_form(shape: str) -> NumberForm | None:
    if both := _WITH_ERROR.fullmatch(shape):
        number, error, unit = both.groups()
        is_relative = unit.strip() == "%" and "%" not in number and not shape.startswith("(")
        form = _number_form(number if is_relative or number.endswith(unit) else number + unit)
        error_form = _number_form(error + "%" * is_relative)
        return replace(form, error=error_form) if form and error_form else None
    if concise := _WITH_LAST_DIGITS.fullmatch(shape):
        number, places, error, unit = concise.groups()
        form = _number_form(number + unit)
        error_form = NumberForm(f"{error}.e-{len(places)}", "", False, "", False, False)
        return form and replace(form, error=error_form, undecided=False)
    match = _NUMBER.fullmatch(_NO_CENTS.sub("", shape))
    if not match:
        return None
    part = match.groupdict("")
    signs = part["before"] + part["sign"] + part["after"] + part["close"]
    whole, fraction, group, mark = part["whole"], part["fraction"], part["group"], part["mark"]
    if signs not in ("", "+", "-", "()") or not whole + fraction or "0" in part["unit"]:
        return None
    if mark == "," and not fraction:
        return None
    if part["unit"] in ("K", "M", "B", "T") and not shape.endswith(" " + part["unit"]):
        return None  # 5K may be five thousand
    undecided = not mark and bool(_UNDECIDED.fullmatch(whole))
    if undecided:
        whole, fraction, group, mark = whole[:-4], "000", "", group
    if group and (group == mark or part["exponent"]):
        return None
    sign = "-" if signs in ("-", "()") else ""
    return NumberForm(
        template=f"{sign}{'0' * whole.count('0')}.{fraction}" + (part["exponent"] and f"e{part['exponent']}"),
        decimal=mark or {".": ",", ",": "."}.get(group, ""),
        undecided=undecided and not part["exponent"],
        unit=part["unit"],
        is_percent="%" in shape,
        has_remark=bool(part["remark"]),
    )


def _date_form(shape: str) -> DateForm | None:
    for pattern in _DATES:
        if match := pattern.fullmatch(shape):
            name = match.groupdict().get("name")
            if name is None or name.lower() in MONTHS:
                return DateForm(match)
    return None
