"""What the figures mean, and what to change."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sayagain.decision import DEFAULT_THRESHOLD
from sayagain.lab.measures import NOTHING
from sayagain.lab.oracles import QUIETER_DB
from sayagain.lab.rates import Rate, percent

Summary = Mapping[str, Any]

ORACLES = {
    "rejection": "Perfect rejection",
    "vocabulary": "Half the vocabulary",
    "endpoints": "Perfect endpoints",
    "noise": f"{QUIETER_DB} dB less noise",
    "microphone": "The best microphone for each clip",
}

_REMEDIES = {
    "rejection": "enrol the speakers, or read doubtful commands back instead of rejecting them",
    "vocabulary": "use states, so that fewer commands are active at once",
    "endpoints": "use push-to-talk",
    "noise": "bring the microphone nearer, or use a headset",
    "microphone": "try --array vote, or choose a --channel",
}
_RADIO = {"nine": "niner", "five": "fife"}
_PAIRS = 3
_WORTHWHILE = 0.005  # of the commands


def threshold_for(summary: Summary, target: float) -> dict[str, Any] | None:
    """The lowest that keeps false acceptances, among all trials, within the target.

    One under the default is given only if there are imposters, and the whole interval is within.
    """
    total = summary["outcomes"]["false_acceptance"]["total"]
    for point in summary["curve"][1:] if summary["right"]["total"] else ():
        rate = Rate(point["false_acceptances"], total)
        proven = rate.interval[1] <= target
        bold = point["threshold"] < DEFAULT_THRESHOLD
        if (proven and summary["clips"]["imposters"]) if bold else rate.hits <= target * total:
            chosen = {"threshold": point["threshold"], "rejected": point["rejected"]}
            return chosen | {"false_acceptance": rate.to_dict(), "proven": proven}
    return None


def pairs_in(summary: Summary) -> list[dict[str, Any]]:
    """Those that cause most errors, in either direction."""
    counts: Counter[tuple[str, ...]] = Counter()
    for own in summary["confusions"]:
        if not own["imposter"] and not own["said"].startswith("(") and own["heard"] != NOTHING:
            counts[tuple(sorted([own["said"], own["heard"]]))] += own["count"]
    pairs = []
    for pair, count in counts.most_common(_PAIRS):
        word = next((word for word in _RADIO if word in pair), None)
        remedy = f'say "{_RADIO[word]}" for "{word}"' if word else "reword one of them"
        if count > 1:
            pairs.append({"pair": list(pair), "count": count, "remedy": remedy})
    return pairs


def conclusions(summary: Summary) -> Iterator[str]:
    right, advice = summary["right"], summary["advice"]
    if len(conditions := summary["conditions"]) > 1 and right["total"]:
        ordered = sorted(conditions, key=lambda own: own["right"]["rate"])
        worst, best = (
            f"{percent(c['right']['rate'])} ({c['name']})" for c in (ordered[0], ordered[-1])
        )
        if ordered[0]["right"]["rate"] < ordered[-1]["right"]["rate"]:
            yield f"The share that is right runs from {best} down to {worst}."
    if (worst := summary["worst_speaker"]) and worst["right"]["high"] < right["rate"]:
        share = percent(worst["right"]["rate"])
        remedy = "" if summary["profile"] or summary["synthetic"] else "; enrol this speaker"
        yield f"The worst of the main speakers, {worst['name']}, has {share} right{remedy}."
    errors = right["total"] - summary["first_choice"]["count"]
    for own in advice["pairs"]:
        one, other = own["pair"]
        yield (
            f'"{one}" and "{other}" are taken for each other in {own["count"]:,} of the {errors:,} '
            f"wrong first choices: {own['remedy']}."
        )
    if right["total"]:
        yield _on_threshold(summary)
    for oracle in advice["oracles"][:2]:
        if oracle["gain"] >= _WORTHWHILE:
            name, points = oracle["name"], 100 * oracle["gain"]
            yield f"{ORACLES[name]} would gain about {points:.1f} points: {_REMEDIES[name]}."


def warnings_for(summary: Summary) -> Iterator[str]:
    clips = summary["clips"]
    if summary["synthetic"]:
        yield "These voices are synthesised. They show clashes, not what real speakers will get."
    if clips["unreadable"]:
        yield (
            f"{clips['unreadable']:,} of the clips could not be read. The commands among them "
            "count as not right; the others are in no rate."
        )
    if clips["enrolled"]:
        yield f"{clips['enrolled']:,} of the clips are also in the profile, which flatters it."
    if not clips["commands"]:
        yield "No clip's label is a command of this grammar, so there is no accuracy."
    elif not clips["imposters"]:
        yield "There are no imposters, so nothing shows how well other speech is turned away."


def _on_threshold(summary: Summary) -> str:
    advice = summary["advice"]
    target = percent(advice["false_acceptance"])
    if not (found := advice["threshold"]):
        return f"No threshold keeps false acceptances within {target}; confirm each command."
    doubt = f" The true rate may be as high as {percent(found['false_acceptance']['high'])}."
    return (
        f"For false acceptances within {target}, use a threshold of {found['threshold']:g}, which "
        f"rejects {percent(found['rejected'])} of the commands.{doubt * (not found['proven'])}"
    )
