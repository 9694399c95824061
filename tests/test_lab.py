"""`evaluate`, `compare`, `record` and `papers`, on synthesised corpora."""

import csv
import json
import shutil
import signal
import time

import numpy as np
import pytest
from distributed import Future, LocalCluster, default_client

from sayagain import Condition, GrammarError, LabError, Recognizer, compare, enroll, evaluate
from sayagain.audio.clip import Clip
from sayagain.lab.collection import snr_db
from sayagain.lab.workers import mapper
from tests.conftest import RATE, run_cli, say, stream, wav
from tests.live import started

WORDS = ["engine", "south", "seven", "autopilot"]
GRAMMAR = (
    f'intents: {{Go: {{data: [{{sentences: ["{{way}}"]}}]}}}}\nlists: {{way: {{values: {WORDS}}}}}'
)
HOSTILE = "=1+1 <script>window.hit=1</script>"
NOISY = [Condition(noise="white", snr_db=db) for db in (20, -12)]


@pytest.fixture(scope="module")
def _corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "grammar.yaml").write_text(GRAMMAR)
    rows = [("path", "speaker", "text")]
    for word in [*WORDS, "umbrella"]:
        (folder / word).mkdir()
        for speaker, slowness in (("a", 1.0), ("b", 1.2)):
            (folder / word / f"{speaker}.wav").write_bytes(wav(say(word, slowness)))
            rows.append((f"{word}/{speaker}.wav", speaker, word))
    with (folder / "manifest.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder


@pytest.fixture
def corpus(_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(_corpus, tmp_path / "corpus"))
    return tmp_path / "corpus"


def run(source="manifest.csv", **options):
    return evaluate("grammar.yaml", source, **{"workers": 1} | options)


def add(corpus, *lines):
    with (corpus / "manifest.csv").open("a") as file:
        file.writelines(f"{line}\n" for line in lines)


def steady(evaluation):
    return [trial._replace(ms=0) for trial in evaluation.trials()]


def test_accuracy_is_what_recognize_gives(corpus):
    add(corpus, "engine/a.wav,a,south", "engine/b.wav,b,", "missing.wav,a,engine")
    rows = [r for r in csv.DictReader((corpus / "manifest.csv").open()) if r["text"] in WORDS]
    heard = run_cli("recognize", "grammar.yaml", *(row["path"] for row in rows), "--json").stdout
    right = [
        json.loads(line)["text"] == row["text"]
        for line, row in zip(heard.splitlines(), rows, strict=True)
    ]
    done = run_cli("evaluate", "grammar.yaml", "manifest.csv", "--json")
    summary = json.loads(done.stdout)
    assert (summary["accuracy"], done.returncode) == (np.mean(right), 1)
    assert list(summary["clips"].values()) == [13, 10, 0, 3, 1, 2, 1, 0]
    assert summary["unreadable"][0]["file"] == "missing.wav"
    assert summary["worst_speaker"]["name"] == "a"
    assert {(own["said"], own["heard"]) for own in summary["confusions"]} >= {("south", "engine")}


def test_labels_may_be_slots_or_equivalents(corpus, write):
    rows = [
        'engine/a.wav,,"{""Way"": ""ENGINE""}",',
        'engine/a.wav,,"{""way"": ""west""}",',
        "engine/a.wav,engine please sir,,engine",
        "umbrella/a.wav,south I guess,,south",
    ]
    (corpus / "m.csv").write_text("\n".join(["path,text,slots,equivalent", *rows]))
    assert [(trial.kind, trial.outcome) for trial in run("m.csv").trials()] == [
        ("command", "correct acceptance"),
        ("imposter", "false acceptance"),
        ("equivalent", "correct acceptance"),
        ("equivalent", "correct rejection"),
    ]


def test_each_row_is_heard_in_its_state(corpus):
    (corpus / "grammar.yaml").write_text(
        "start_state: one\nintents:\n  N: {states: [one], data: [{sentences: [engine]}]}\n"
        "  S: {states: [two], data: [{sentences: [south]}]}"
    )
    (corpus / "m.csv").write_text("path,text,state\nengine/a.wav,engine,\nsouth/a.wav,south,Two")
    assert [(own["name"], own["right"]["rate"]) for own in run("m.csv").summary["states"]] == [
        ("one", 1),
        ("two", 1),
    ]
    (corpus / "m.csv").write_text("path,text,state\nengine/a.wav,engine,three")
    with pytest.raises(LabError, match="no state 'three'"):
        run("m.csv")


def test_every_form_of_corpus_gives_the_same(corpus):
    clean, text = run().summary["right"], (corpus / "manifest.csv").read_text()
    rows = [line.split(",") for line in text.splitlines()[1:]]
    (corpus / "sheet.csv").write_text(
        "My test\n\n"
        + text.replace(",", ";").replace("text", "Text").replace(";engine", ";Engine"),
        "utf-16",
    )
    (corpus / "n.jsonl").write_text(
        "\n".join(json.dumps({"audio_filepath": p, "text": t}) for p, _, t in rows)
    )
    (kaldi := corpus / "kaldi").mkdir()
    clips = [
        np.resize(np.pad(say(t, 1.0 if s == "a" else 1.2), (0, RATE)), 2 * RATE) for _, s, t in rows
    ]
    (kaldi / "all.wav").write_bytes(wav(np.concatenate(clips)))
    (kaldi / "wav.scp").write_text("all all.wav\n")
    (kaldi / "text").write_text("".join(f"u{i} {row[2]}\n" for i, row in enumerate(rows)))
    (kaldi / "segments").write_text(
        "".join(f"u{i} all {2 * i} {2 * i + 2}\n" for i in range(len(rows)))
    )
    assert [run(source).summary["right"] for source in ("sheet.csv", "n.jsonl", kaldi)] == [
        clean
    ] * 3
    shutil.rmtree(kaldi)
    (corpus / "manifest.csv").unlink()
    assert run(corpus).summary["right"] == clean


def test_a_command_in_a_kaldi_directory_is_not_run(corpus):
    (corpus / "wav.scp").write_text("u touch ran |\n")
    (corpus / "text").write_text("u engine\n")
    assert "never run" in run(corpus).summary["unreadable"][0]["detail"]
    assert not (corpus / "ran").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("path\na.wav", "add that header"),
        ("path,slots\na.wav,{x", ":2: slots must be JSON"),
        ('{"a": 1}', ":1: each line"),
        ("path,text,end\na.wav,x,soon", "seconds"),
    ],
)
def test_a_bad_manifest_is_named(corpus, text, words):
    (corpus / "m.csv").write_text(text)
    with pytest.raises(LabError, match=words):
        run("m.csv")


def test_noise_has_the_stated_ratio_and_each_condition_changes_the_sound():
    clip, rng = Clip(say("engine")[None]), np.random.default_rng(0)
    for noise in ("white", "pink", "rotor"):
        loud, quiet = (
            Condition(noise=noise, snr_db=db).apply(clip, np.random.default_rng(1))
            for db in (10, 22)
        )
        gap = snr_db(quiet, (0.5, 0.9))[0] - snr_db(loud, (0.5, 0.9))[0]
        assert gap == pytest.approx(12, abs=1)
    for options in ({"telephone": True}, {"reverb_s": 0.4}, {"vibration": "helicopter"}):
        changed = Condition(**options).apply(clip, rng).samples[0, : clip.samples.shape[1]]
        assert 1 - abs(np.corrcoef(changed, clip.samples[0])[0, 1]) > 0.001


def test_cores_and_seeds(corpus):
    one, two, other = (run(conditions=NOISY, **own) for own in ({}, {"workers": 2}, {"seed": 1}))
    assert steady(one) == steady(two) != steady(other)
    quiet, loud = (own["right"]["rate"] for own in one.summary["conditions"])
    assert quiet > loud
    assert {own["name"] for own in one.summary["advice"]["oracles"]} == {
        "rejection",
        "vocabulary",
        "endpoints",
        "noise",
    }


def test_a_cluster_gives_the_same_though_a_worker_is_killed(corpus):
    conditions = [Condition(noise="pink", snr_db=db) for db in range(12)]
    with LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:

        def killing(steps, title, total):
            for number, step in enumerate(steps):
                if number == 1:
                    next(iter(cluster.workers.values())).process.process._process.kill()
                yield step

        shared = run(conditions=conditions, scheduler=cluster.scheduler_address, progress=killing)
    assert steady(shared) == steady(run(conditions=conditions))


def test_work_that_a_cluster_loses_is_named():
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with LocalCluster(n_workers=0, dashboard_address=None, **options) as cluster:

        def items():
            yield 1
            client = default_client()
            client.cancel([Future(key, client) for key in client.futures])

        with (
            pytest.raises(LabError, match="carries on"),
            mapper(1, cluster.scheduler_address) as shared,
        ):
            list(shared(abs, items()))


def test_an_interrupted_run_resumes(corpus):
    conditions, totals = NOISY * 3, []

    def interrupted(steps, title, total):
        totals.append(total)
        for number, step in enumerate(steps):
            if number == 3:
                raise KeyboardInterrupt
            yield step

    with pytest.raises(KeyboardInterrupt):
        run(conditions=conditions, progress=interrupted)
    resumed = run(conditions=conditions, progress=interrupted)
    whole = run(
        conditions=conditions, progress=lambda steps, _, total: totals.append(total) or steps
    )
    assert (totals, steady(resumed)) == ([5, 2, 5], steady(whole))


def test_a_saved_threshold_is_used_unless_another_is_stated(corpus):
    (corpus / "engine" / "c.wav").write_bytes(wav(say("engineer")))
    doubt = Recognizer("grammar.yaml").recognize("engine/c.wav").confidence
    (corpus / "grammar.yaml.threshold").write_text(
        json.dumps({"format": 1, "threshold": doubt / 2})
    )
    assert Recognizer("grammar.yaml").recognize("engine/c.wav").accepted
    assert not Recognizer("grammar.yaml", threshold=0.99).recognize("engine/c.wav").accepted
    add(corpus, "engine/c.wav,a,engineer")
    run_cli("evaluate", "grammar.yaml", "manifest.csv", "--save-threshold", "--false-acceptance", 0)
    assert run().summary["outcomes"]["false_acceptance"]["count"] == 0
    assert '"rejected"' in run_cli("recognize", "grammar.yaml", "engine/c.wav", "--json").stdout
    (corpus / "grammar.yaml.threshold").write_text('{"format": 1, "threshold": 0}')
    with pytest.raises(GrammarError, match="mend or delete"):
        Recognizer("grammar.yaml")


@pytest.mark.parametrize(
    ("snr_db", "rate", "proven"), [(3, 0.9, True), (40, 0.9, False), (3, 0.01, False)]
)
def test_a_threshold_is_proven_in_noise_by_enough_loud_trials(corpus, snr_db, rate, proven):
    noise = [Condition(noise="white", snr_db=snr_db)]
    saved = run(conditions=noise, false_acceptance=rate, effort="fast").save_threshold()
    assert json.loads(saved.read_text())["proven_in_noise"] == proven


def test_clips_that_are_in_the_profile_are_warned_of(corpus, network):
    enroll("p", {"engine": ["engine/a.wav"]}, model=network)
    assert "1 of the clips are also in the profile" in run(profile="p").summary["warnings"][0]


def test_compare_and_fail_under(corpus):
    options = ["evaluate", "grammar.yaml", "manifest.csv", "--fail-under", "70%", "--save"]
    assert run_cli(*options, "a.json").returncode == 0
    assert run_cli(*options, "b.json", "--noise", "white", "--snr", -25).returncode == 1
    assert "overwritten" in run_cli(*options, "manifest.csv").stderr
    right = json.loads(run_cli("compare", "a.json", "b.json", "--json").stdout)["right"]
    assert (right["better"], right["only_second"]) == ("first", 0)
    assert "neither" in run_cli("compare", "a.json", "a.json").stdout
    add(corpus, "engine/a.wav,a,engine")
    with pytest.raises(LabError, match="same clips"):
        compare("a.json", run().summary)


def test_the_report_plays_its_errors_and_labels_stay_text(corpus, page):
    add(corpus, f"engine/a.wav,{HOSTILE},south", f"south/a.wav,a,{HOSTILE}")
    evaluation = run(conditions=NOISY)
    evaluation.write_report("r.html")
    evaluation.write_csv("r.csv")
    assert f"'{HOSTILE}" in {
        row["text"] for row in csv.DictReader((corpus / "r.csv").open(encoding="utf-8-sig"))
    }
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((corpus / "r.html").as_uri())
    assert page.locator("h2").first.inner_text() == "Conclusions"
    page.get_by_label("Search").fill("script")
    assert HOSTILE in page.locator("#errors tbody").first.inner_text()
    page.get_by_role("button", name="Play").first.click()
    page.wait_for_function("document.querySelector('audio').duration > 0.5")
    assert page.evaluate("window.hit") is None
    assert page.locator("svg").count() == 4
    assert [url for url in requests if not url.startswith(("data:", "file:"))] == []


def test_a_grammar_alone_gives_a_report(corpus):
    done = run_cli(
        "evaluate",
        "grammar.yaml",
        "--report",
        "r.html",
        "--sentences",
        4,
        "--voice",
        "en_US-ljspeech-medium",
    )
    assert "synthesised" in done.stdout
    assert "synthesised" in (corpus / "r.html").read_text()


def test_record_keeps_failures_and_resumes(corpus, pulse, write):
    options = ["--speaker", "a", "--prompts", write("engine\nengine\n"), "--channels", 2]
    for words, until in ((["umbrella", "engine"], "2/2"), (["engine"], None)):
        with started("record", "grammar.yaml", "new", *options, env=pulse.env) as child:
            for word in words:
                child.err.next("Say: engine")
                pulse.speak(stream(1.8, word, 0.5))
            if until:
                child.err.next(until)
                time.sleep(0.1)
                child.send_signal(signal.SIGINT)
            assert child.wait(30) == 0
    rows = list(csv.DictReader((corpus / "new" / "manifest.csv").open(encoding="utf-8-sig")))
    assert [(row["attempt"], row["outcome"][:5]) for row in rows] == [
        ("1", "false"),
        ("2", "corre"),
        ("1", "corre"),
    ]
    assert all(
        0 < float(row["onset_s"]) < 2 and min(json.loads(row["snr_db"])) > 20 for row in rows
    )
    assert run("new").accuracy == pytest.approx(2 / 3)


def test_the_papers_run_on_any_corpus_of_words(corpus):
    rng, rows = np.random.default_rng(0), ["path,speaker,text"]
    for word in WORDS[:3]:
        for number in range(14):
            take = say(word, (1.0, 1.2)[number % 2])
            (corpus / f"{word}{number}.wav").write_bytes(
                wav(take + rng.normal(0, 0.003, len(take)))
            )
            rows.append(f"{word}{number}.wav,{number % 2},{word}")
    (corpus / "m.csv").write_text("\n".join(rows))
    found = json.loads(run_cli("papers", "m.csv", "--json", "--tests", 8).stdout)
    figures = {
        row["name"]: row["ours"]
        for paper in ("coler", "power", "lennig", "obuchi")
        for row in found[paper]
    }
    assert (figures["SW(5)"], figures["SUBMAX(25)"], figures["Errors, whisper"]) == (1, None, 0)
    assert 15 <= figures["Runs with 7"] <= 28
    assert figures["Oracle microphone"] >= figures["Baseline"]
