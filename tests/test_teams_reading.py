"""Transcripts and scores, as people and programs save them."""

import contextlib
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayagain.teams import Mission, TeamsError, Turn, read_corpus, read_missions
from sayagain.teams.pages import write_turns
from sayagain.transcription.formats import WRITERS

SAID = [("Pilot", "Ready, over?", 1.5, 3.0), ("Camera", "Yes: go <now> & é", 62.25, 64.0)]
QUICK = settings(max_examples=150, deadline=None, derandomize=True, database=None)
PLAIN = "mission,team,score\n" + "".join(f"m{n},t{n % 4},{n}.5\n" for n in range(8))
TURNS = "mission,speaker,text\n" + "".join(f"m{n},A,word{n} here\n" for n in range(8))


def said(path):
    (mission,) = read_missions(path)
    return [(turn.speaker, turn.text, turn.start, turn.end) for turn in mission.turns]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'speaker,start,end,text\nCamera,62.25,64,Yes: go <now> & é\nPilot,1.5,3,"Ready, over?"',
        "Exported: today\r\n\r\nText;Speaker;Start (s);END\r\nReady, over?;Pilot;1,5;3\r\n;;;\r\n"
        '"Yes: go <now> & é";Camera;0:01:02,25;1:04\r\n',
        "A title\n[0:01.5 - 0:03] Pilot: Ready, over?\n\n1:02.25-1:04 Camera: Yes: go <now> & é",
        "1\n00:00:01,500 --> 00:00:03,000\nPilot: <i>Ready,</i>\nover?\n"
        "2\n00:01:02,250 --> 00:01:04,000\nCamera: Yes: go <now> & é\n",
        "WEBVTT\n\nNOTE Pilot: no\n\n3f2a/1-0\n00:01.500 --> 00:03.000 align:start\n"
        "<v Pilot>Ready,\nover?</v>\n\n01:02.250 --> 01:04.000\n<v.a Camera>Yes: go &lt;now> & é",
        'WEBVTT\n\n1 "Pilot" (17)\n00:00:01.500 --> 00:00:03.000\nReady, over?\n\n'
        '2 "Camera" (18)\n00:01:02.250 --> 00:01:04.000\nYes: go &lt;now&gt; &amp; é\n',
    ],
)
def test_every_format_gives_the_same_turns(write, text, encoding):
    assert said(write(text.encode(encoding), "one.txt")) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "[Pilot] 00:00:05\nMeet at 10:30 today\nby the gate\n[pilot] 00:00:09\nor not",
        "Pilot   0:05\nMeet at 10:30 today\nby the gate\n\nPilot   0:09\nor not",
        "Pilot (0:05): Meet at 10:30 today\nby the gate\nPILOT (0:09): or not",
    ],
)
def test_headings_and_continued_lines(write, text):
    assert said(write(text, "one.txt")) == [
        ("Pilot", "Meet at 10:30 today", 5, None),
        ("Pilot", "by the gate", None, None),
        ("Pilot", "or not", 9, None),
    ]


@pytest.mark.parametrize("writer", WRITERS.values())
def test_what_transcribe_writes_is_read(write, writer):
    turns = [Turn("Speaker 1", "-5 degrees, he said: no", 1.5, 3.0), Turn("B", "é & co", 4.0, 5.0)]
    names, out = ["a"] if writer.one_mission else ["a", "b"], writer(text := io.StringIO())
    for name in names:
        out.heading(name)
        for turn in turns:
            out.write(turn, name)
    out.end()
    missions = read_missions(write(text.getvalue(), f"a{writer.suffix}"))
    if writer.suffix == ".txt":
        turns = [Turn(turn.speaker, turn.text) for turn in turns]
    assert [(own.name, own.turns) for own in missions] == [(name, turns) for name in names]


def test_dates_count_from_the_first(write):
    text = "time,speaker,text\n2030-01-31 23:59:50,A,one\n2030-02-01T00:00:05,B,two\n"
    assert [start for *_, start, _ in said(write(text, "one.csv"))] == [0, 15]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("who,what\nA,hello", "not a transcript"),
        ("speaker,text\nA,one, two", ":2: the row has more cells"),
        ("speaker,start,text\nA,1,fine\nA,soon,hello", ":3: the start 'soon' is not a time"),
        ('speaker,start,text\nA,1,"one\nB,2,two\nA,3,three\n', ":2: a quotation"),
        ("mission,team,text\nm,a,one\nm,b,two", "in two teams"),
        ("mission,text,Text\nm,a,b", "two columns"),
        ("mission,text\n,hello", "names no mission"),
        ("WEBVTT\n\n00:01 --> later\nhello", ":3: write times as"),
        ('[{"text": "a"},\n{"text"}]', ":2: this is not valid JSON"),
        ("PK\3\4", "workbook"),
        ("speaker,text\n" + "".join(f"{n},hello\n" for n in range(201)), "200 speakers"),
    ],
    ids=lambda text: text[:20],
)
def test_faulty_transcripts(write, text, fault):
    with pytest.raises(TeamsError, match=fault):
        read_missions(write(text, "one.csv"))


PIECES = (
    "WEBVTT|\n|\n\n|00:01|1.5|9e999| --> |<v |>|A: |:|,|;|\"|text|speaker|start|[|]|{|}|'=| |#|(|)"
)


@QUICK
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_text("".join(pieces))
    with contextlib.suppress(TeamsError):
        assert all(t.speaker and t.text for own in read_missions(path) for t in own.turns)


@QUICK
@given(st.lists(st.text('=+-@";,\n aé#', max_size=8), min_size=1, max_size=4))
def test_turns_survive_a_spreadsheet_and_are_never_formulas(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    turns = [Turn("@A", f"{text}a".strip(), n, n + 0.5) for n, text in enumerate(texts)]
    write_turns(Mission("=m", turns, "+t"), path)
    assert read_missions(path) == [Mission("=m", turns, "+t")]
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]


@pytest.mark.parametrize(
    "text",
    [
        "Scores, spring\n\n" + PLAIN.upper().replace(",", ";").replace(".", ",") + ";;\n",
        "sep=\t\n" + PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", ").replace("\n", ",\r\n"),
        "score,mission,team\n" + "".join(f'"{n},5",m{n},t{n % 4}\n' for n in reversed(range(8))),
    ],
)
def test_scores_as_people_save_them(write, text):
    corpus = read_corpus(write(TURNS, "turns.csv"), write(text, "scores.csv"))
    assert (corpus.scores.tolist(), corpus.team_count) == ([n + 0.5 for n in range(8)], 4)


@pytest.mark.parametrize(
    ("first", "rest", "values"),
    [
        ("1,234", "2,5", [1.234, 2.5]),
        ("1,234", "2.5", [1234, 2.5]),
        ("1.234", "1.000,5", [1234, 1000.5]),
        ("1 234,5", "\u22122", [1234.5, -2]),
        ("50%", "0.25", [0.5, 0.25]),
    ],
)
def test_a_column_settles_its_decimal_mark(write, first, rest, values):
    text = "mission\tscore\n" + "".join(f"m{n}\t{rest if n else first}\n" for n in range(8))
    assert read_corpus(write(TURNS, "t.csv"), write(text, "s.csv")).scores[:2].tolist() == values


def test_what_is_left_out_is_named(write):
    turns = TURNS + "unscored,A,hello\nsilent,A,...\ncopy,B,Word1 here!\n"
    scores = PLAIN + "m2,t2,2.5\nlost,t1,3\nsilent,t1,4\ncopy,t9,5\nunscored,t1,n/a\n"
    corpus = read_corpus(write(turns, "turns.csv"), write(scores, "scores.csv"))
    assert (len(corpus.missions), corpus.team_count) == (9, 4)
    for fault, name in [
        ("Duplicate rows", "'m2'"),
        ("Scores without a mission", "'lost'"),
        ("Missions without a score", "'unscored'"),
        ("Empty missions", "'silent'"),
        ("duplicate transcripts", "'copy', 'm1'"),
        ("few teams", "teams: 4"),
    ]:
        assert any(fault in line and name in line for line in corpus.warnings), fault


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (PLAIN + "M1,t1,9\n", ":10: mission 'M1' is a duplicate of line 3"),
        (PLAIN.replace("3.5", "good"), ":5: the score 'good' is not a number"),
        (PLAIN.replace("3.5", "inf"), "not a number"),
        (PLAIN.replace("3.5", '"3,5"'), "not written like the others"),
        (PLAIN.replace("3.5", "3,5"), "more cells"),
        (PLAIN.replace(".5", "").replace(",3\n", ',"1,234"\n'), "thousands or decimals"),
        (PLAIN.replace("t2", "t0").replace("t3", "t1"), "too few teams"),
        (PLAIN.replace("\nm", "\nx"), "Scores without a mission"),
        ("mission,score\n" + "".join(f"m{n},7\n" for n in range(8)), r"all equal \(7\)"),
        (PLAIN.replace("score", "points"), "--score"),
        ("mission,score\n", "no rows"),
    ],
    ids=lambda text: text[-16:],
)
def test_faulty_scores(write, text, fault):
    with pytest.raises(TeamsError, match=fault):
        read_corpus(write(TURNS, "turns.csv"), write(text, "scores.csv"))


def test_a_folder_may_hold_its_scores_and_more_columns(write, tmp_path):
    for n in range(8):
        write(f"A: word{n} here", f"week {n % 2}/M{n}.txt")
    write("mission,day\nm1,Monday", "missions.csv")
    corpus = read_corpus(tmp_path, write(PLAIN, "scores.csv"))
    assert (len(corpus.missions), corpus.missions[1].columns) == (8, {"day": "Monday"})
    write("A: again", "m1.txt")
    with pytest.raises(TeamsError, match="both mission"):
        read_corpus(tmp_path, tmp_path / "scores.csv")
