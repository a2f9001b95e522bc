"""The layouts that instruments, programs and people write, each around the same five points."""

import numpy as np
import pytest

from likeline.tables.reader import read_text

X = [0.5, 1.5, 2.5, 3.5, 4.5]
Y = [2.25, -4.0, 5.5, 4.75, 50.0]


def rows(pattern, comma=False):
    spell = (lambda value: str(value).replace(".", ",")) if comma else str
    lines = (
        pattern.format(x=spell(x), y=spell(y), i=i) for i, (x, y) in enumerate(zip(X, Y, strict=True), 1)
    )
    return "".join(f"{line}\n" for line in lines)


CSV, TSV, SPACED = rows("{x},{y}"), rows("{x}\t{y}"), rows("{x} {y}")
NAMELESS = ("Column 1", "Column 2")

# Each gives the text, and the names of the default x and y.
EXPORTS = {
    "Logger Pro": (
        "Vernier Format 2\nrun.cmbl 5/5/2019 9:37:43 .\nLatest\nTime\tForce\nt\tF\ns\tN\n\n" + TSV,
        ("Time", "Force"),
    ),
    "Vernier sketch": (
        "Vernier Format 2\nReadings\nData Set\nTime\tTemperature\nseconds\tdegrees C\n" + TSV,
        ("Time", "Temperature"),
    ),
    "Capstone": ("Run #1\tRun #1\nTime (s)\tForce (N)\n" + TSV, ("Time (s)", "Force (N)")),
    "Tracker": ("mass A\nt\tx\n" + TSV, ("t", "x")),
    "Tracker with commas": ("mass_A,\nt,x\n" + CSV, ("t", "x")),
    "Keysight": ("x-axis,1\nsecond,Volt\n" + CSV, ("x-axis", "1")),
    "Rigol": ("X,CH1,Start,Increment,\nSequence,Volt,-6e-03,1e-05,\n" + rows("{x},{y},"), ("X", "CH1")),
    "Tektronix": (
        "Model,MSO2024\nFirmware Version,1.56\n\nPoint Format,Y\nSample Interval,8e-09\nRecord Length,5\n"
        "Probe Attenuation,10\nLabel,\nTIME,CH1\n" + CSV,
        ("TIME", "CH1"),
    ),
    "LeCroy": (
        "LECROYWR64Xi,1234,Waveform\nSegments,1,SegmentSize,5\nSegment,TrigTime,TimeSinceSegment1\n"
        "#1,01-Jan-2020 10:00:00,0\nTime,Ampl\n" + CSV,
        ("Time", "Ampl"),
    ),
    "PicoScope": ("Time;Channel A\n(ms);(V)\n\n" + rows("{x};{y}", comma=True), ("Time", "Channel A")),
    "LabVIEW": (
        "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nDate\t2023/09/21\n***End_of_Header***\t\n"
        "\t\nChannels\t1\t\nSamples\t5\t\nX0\t0.0E+0\t\nDelta_X\t1.0\t\n***End_of_Header***\t\t\n"
        "X_Value\tForce\tComment\n" + TSV,
        ("X_Value", "Force"),
    ),
    "HOBO": (
        '"Plot Title: Creek"\n"#","Depth, m","Temp, °F","Stopped"\n' + rows("{i},{x},{y},") + "6,,,Logged\n",
        ("Depth, m", "Temp, °F"),
    ),
    "Campbell": (
        '"TOA5","Site","CR1000","123","Std.32","CPU:a.CR1","99","Table"\n"Wind","Air","Flag"\n'
        '"meters/second","Deg C","code"\n"Avg","Avg","Smp"\n' + rows("{x},{y},{i}"),
        ("Wind", "Air"),
    ),
    "buoy": ("#WSPD ATMP\n#m/s  degC\n" + SPACED, ("WSPD", "ATMP")),
    "USGS": ("# data\nagency\tstage\tflow\n5s\t14n\t14n\n" + rows("USGS\t{x}\t{y}"), ("stage", "flow")),
    "Jasco": (
        "TITLE\tblank\nXUNITS\tNANOMETERS\nYUNITS\tABSORBANCE\nFIRSTX\t0.5\nNPOINTS\t5\nMINY\t-4\nXYDATA\n"
        + TSV
        + "\n##### Extended Information\n[Comments]\nBand width\t2.0 nm\nSpeed\t400\n",
        NAMELESS,
    ),
    "Cary": (
        "Sample 1,,\nWavelength (nm),Abs,\n" + rows("{x},{y},") + "\nSample 1\nCollection Time: 1/2/2020\n"
        "Start (nm)   800.0\nAve Time (sec),0.1\n",
        ("Wavelength (nm)", "Abs"),
    ),
    "JCAMP": ("##TITLE=a\n##XYPOINTS=(XY..XY)\n" + rows("{x}, {y}") + "##END=\n", NAMELESS),
    "COMSOL": ("% Model: a.mph\n% Nodes: 5\n% x    T (K)\n" + rows("{x}    {y}"), ("x", "T (K)")),
    "numpy": ("# x y\n" + SPACED, ("x", "y")),
    "a comment of two words": ("# Author: Jane\n" + SPACED, NAMELESS),
    "a count first": ("5\n" + SPACED, NAMELESS),
    "a title alone": ("Spring test\n" + CSV, NAMELESS),
    "R write.csv": ('"","x","y"\n' + rows('"{i}",{x},{y}'), ("x", "y")),
    "R write.table": ('"x" "y"\n' + rows('"{i}" {x} {y}'), ("x", "y")),
    "R with named rows": ("x\ty\n" + rows("car {i}a\t{x}\t{y}"), ("x", "y")),
    "pandas": (",x,y\n" + rows("{i},{x},{y}"), ("x", "y")),
    "pandas without names": (",0,1\n" + rows("{i},{x},{y}"), ("0", "1")),
    "a printed frame": ("     x     y\n" + rows("{i} {x:>4} {y:>5}"), ("x", "y")),
    "Markdown": ("| x | y |\n|---|--:|\n" + rows("| {x} | {y} |"), ("x", "y")),
    "a code fence": ("```csv\nname,x,y\n" + rows("a,{x},{y}") + "```\n", ("x", "y")),
    "psql": (" x | y\n---+---\n" + rows(" {x} | {y}") + "(5 rows)\n", ("x", "y")),
    "names with units": ("Time (s) Speed (m/s)\n" + SPACED, ("Time (s)", "Speed (m/s)")),
    "labels with spaces": (
        "City name    x    y\n" + rows("Town {i}a  {x}  {y}").replace("Town 2a", "Rome"),
        ("x", "y"),
    ),
    "tabs that line up": ("distance\ty\n" + TSV.replace("\t", "\t\t", 2), ("distance", "y")),
    "years as names": ("Country,2019,2020\n" + rows("land,{x},{y}"), ("2019", "2020")),
    "World Bank": (
        '"Data Source","WDI",\n\n"Last Updated Date","2024-03-28",\n\n"Country","Code","1960","1961",\n'
        + rows('"A","B","{x}","{y}",'),
        ("1960", "1961"),
    ),
    "ONS": ('"Title","Prices"\n"CDID","D7G7"\n"Important notes",\n' + CSV, None),
    "PVGIS": (
        "Latitude:\t45.0\nLongitude:\t8.0\n\n\nG,T\n" + CSV + "\nG: irradiance (W/m2)\nT: air, at 2 m\n",
        ("G", "T"),
    ),
    "a calibration block": ("Gain,Offset\n1,0\n\nx,y\n" + CSV, ("x", "y")),
    "settings without names": ("5,2\nx,y\n" + CSV, ("x", "y")),
    "a second table": ("x,y\n" + CSV + "\nmass,length\n7,8\n9,10\n", ("x", "y")),
    "a second run": ("Run 1\nx,y\n" + CSV + "\nRun 2\nx,y\n7,8\n9,10\n", ("x", "y")),
    "results below": ("name,x,y\n" + rows("a,{x},{y}") + "\nMean,2.5,11.7\nSD,1.6,21.7\nn,5,5\n", ("x", "y")),
    "a fit below": ("name,x,y\n" + rows("a,{x},{y}") + "\nslope,10.4,5.2\nintercept,-14,15\n", ("x", "y")),
    "units in the cells": ("x,y\n" + rows("{x} s,{y}mV"), ("x", "y")),
    "a note after one row": ("x,y\n" + CSV.replace("5.5", "5.5,check this"), ("x", "y")),
    "a comment after one row": ("x y\n" + SPACED.replace("5.5", "5.5 # 3 tries"), ("x", "y")),
    "a row commented out": ("x,y\n#9,9\n" + CSV + "# 8,8\n", ("x", "y")),
    "inch marks": ("pipe,x,y\n" + rows('{i}" steel,{x},{y}'), ("x", "y")),
    "a quote left open": ("name,x,y\n" + rows("a,{x},{y}").replace("a,1.5", '"a,1.5'), ("x", "y")),
    "names on two lines": ('"Time\n(s)","Force\n(N)"\n' + CSV, ("Time (s)", "Force (N)")),
    "whole lines in quotes": ('"x,y"\n' + rows('"{x},{y}"'), ("x", "y")),
    "rows labelled with #": ("trial,x,y\n" + rows("#{i},{x},{y}"), ("x", "y")),
    "names that start like comments": ("% salt,# of eggs\n" + CSV, ("% salt", "# of eggs")),
    "a serial monitor": (rows("t: {x} v: {y}"), ("t", "v")),
    "a declared separator": ("sep=:\nx:y\n" + rows("{x}:{y}"), ("x", "y")),
    "a comma in the title": ("x, y\n" + TSV, NAMELESS),
    "decimal commas between spaces": ("x y\n" + rows("{x} {y}", comma=True), ("x", "y")),
    "numbers in the notes": ("x,y,note\n" + rows("{x},{y},took 1000 ms at 25.125 C"), ("x", "y")),
    "commas in the notes": ("x;y;note\n" + rows("{x};{y};seen, 10000, 200000"), ("x", "y")),
    "across the page": (f"x,{str(X)[1:-1]}\ny,{str(Y)[1:-1]}\n", ("x", "y")),
    "numbered columns": ("x,y\n(1),(2)\n" + CSV, ("x", "y")),
    "words in the second row": ("x,y\n" + CSV.replace("\n", "\nlost,broken\n", 1), ("x", "y")),
    "an absence after a gap": ("x,y\n" + CSV.replace("\n2.5", "\n\nabsent,absent\n2.5"), ("x", "y")),
    "HOBOconnect": ("#,Depth,Temp,Host Connected\n" + rows("{i},{x},{y},"), ("Depth", "Temp")),
    "Gamry": ("CURVE\tTABLE\nT\tVf\ns\tV vs. Ref.\n" + TSV, ("T", "Vf")),
    "Destatis": (
        "Tabelle 1\n;Index;Plus\n;2020=100;in (%)\n" + rows("a;{x};{y}", comma=True),
        ("Index", "Plus"),
    ),
    "Eurostat": ("geo\t2019 \t2020 \n" + rows("AT\t{x} e\t{y} bp") + "CH\t: \t: c\n", ("2019", "2020")),
    "a station's number first": ("# STN,x,y\n" + rows("260,{x},{y}"), ("x", "y")),
    "a tibble": ("# A tibble: 5 x 2\n      x     y\n  <dbl> <dbl>\n" + rows("{i}   {x} {y}"), ("x", "y")),
    "a printed subset": ("      x     y\n" + rows("{i}7  {x} {y:>5}"), ("x", "y")),
    "errors under the names": ("x,y\n± 0.1 cm,± 0.01 s\n" + CSV, ("x", "y")),
    "errors and footnotes in the cells": ("x,y\n" + rows("{x}[{i}],{y} ± 0.25"), ("x", "y")),
    "amounts as names": ("Conc,0.1,0.2\n" + rows("s{i},{x},{y}"), ("0.1", "0.2")),
    "amounts with a unit as names": ("Salt,10 mM,20 mM\n" + rows("s{i},{x},{y}"), ("10 mM", "20 mM")),
    "dates as names": ("Shop,2020 Q1,2020 Q2\n" + rows("s{i},{x},{y}"), ("2020 Q1", "2020 Q2")),
    "a blank corner": (",260,280\n" + rows("s{i},{x},{y}"), ("260", "280")),
    "labels with single spaces": (
        "city x y\n" + rows("Rome {x} {y}").replace("Rome 2.5", "San Luis Obispo 2.5"),
        ("x", "y"),
    ),
    "wells as labels": (
        "well,x,y\n" + "".join(map("{},{},{}\n".format, ["1A", "1B", "1C", "2A", "2C"], X, Y)),
        ("x", "y"),
    ),
    "semicolons at the ends": ("x,y;;\n" + rows("{x},{y};;"), ("x", "y")),
    "full-width commas": ("x，y\n" + rows("{x}，{y}"), ("x", "y")),
    "a percentage as a name": ("%T,y\n" + CSV, ("%T", "y")),
    "more cells than names": ("x,y\n" + rows("{x},{y},0,0"), ("x", "y")),
    "points in brackets": (rows("({x}, {y})"), NAMELESS),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_the_points_are_found(kind):
    text, names = EXPORTS[kind]
    table = read_text(text)
    x, y = (table.columns[index] for index in table.usable_columns()[:2])
    kept = np.isfinite(x.values + y.values)
    kept[list(table.set_aside)] = False
    assert (x.values[kept].tolist(), y.values[kept].tolist()) == (X, Y)
    assert (x.question, y.question) == (None, None)
    assert names in (None, (x.name, y.name))


def test_settings_beside_the_samples_are_passed_over():
    settings = ["Record Length,2500", "Sample Interval,4e-6", "Source,CH1", "Vertical Scale,0.5"]
    lines = [f"{settings[i] if i < 4 else ','},,{i / 8},{i % 7}," for i in range(200)]
    table = read_text("\n".join(lines))
    assert table.usable_columns()[:2] == [3, 4]
    assert table.columns[3].values.tolist() == [i / 8 for i in range(200)]


def test_a_long_preamble_is_skipped():
    preamble = "".join(f"Setting {i},{i}\n" for i in range(3000))
    table = read_text(preamble + "x,y,z\n" + "".join(f"{i},{2 * i},1\n" for i in range(3000)))
    assert [column.name for column in table.columns] == ["x", "y", "z"]
    assert (table.lines[0], len(table.lines), len(table.skipped)) == (3002, 3000, 3000)


def test_a_message_among_unnamed_rows_is_no_header():
    table = read_text(CSV + "ERROR,timeout\n" + 4 * CSV)
    assert table.columns[0].values[np.isfinite(table.columns[0].values)].tolist() == 5 * X


@pytest.mark.parametrize(
    "text",
    [
        "x y\n" + SPACED + "\nDivide by 100 for degrees.\nTimes 1.8 gives the others.\n",
        "x,y\n" + CSV + "\nSample 1\nMode Abs\nChanged: today, Old:1, New:0\n<Wavelength>,225.0\n",
    ],
)
def test_numbers_in_closing_sentences_make_no_rows(text):
    table = read_text(text)
    assert (table.columns[1].values.tolist(), table.set_aside, table.notes) == (Y, {}, ())
    assert {line.reason for line in table.skipped} == {"a footer"}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Body Weight Brain Weight\n" + SPACED, "4 names, but the rows have 2 cells"),
        ("Conc,0.1,0.2\n" + rows("s{i},{x},{y}"), "Line 1 was read as names"),
        ("Salt,0.1,0.2\n" + rows("s{i},{x},{y}"), "Line 1 was read as data"),
        ("x,y\n" + CSV + "\nYearly figures\nx,y\n" + CSV, "lines 9 to 14 (“Yearly figures”)"),
    ],
)
def test_a_layout_in_doubt_gets_one_note(text, note):
    (given,) = read_text(text).notes
    assert note in given


def test_names_that_stand_over_the_last_columns():
    table = read_text(" " * 20 + "a   b   c   d\n" + rows("2020/01/13 0{i}:00:00 {x} {y} 1 2"))
    assert [column.name for column in table.columns[2:]] == list("abcd")
    assert table.columns[2].values.tolist() == X
