"""Enrolment and feedback. These are the only routes that keep audio."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from sayagain.audio.clip import Clip
from sayagain.engines.default import DefaultEngine
from sayagain.enrolment import enroll
from sayagain.errors import NotFoundError
from sayagain.learning import Lesson
from sayagain.profiles.intake import MAX_TEXT, checked_text, make_take
from sayagain.profiles.profile import Profile
from sayagain.profiles.takes import Take
from sayagain.review import leave_one_out, likenesses
from sayagain.serve.core import decoded
from sayagain.serve.routes.shapes import AUDIO, Name, core_of, upload

router = APIRouter(tags=["profiles"])

Text = Annotated[str, Query(min_length=1, max_length=MAX_TEXT, description="What is said in it.")]


@router.get("/profiles")
async def list_profiles(request: Request) -> list[str]:
    return await core_of(request).run(core_of(request).profiles)


@router.get("/profiles/{name}")
async def get_profile(request: Request, name: Name) -> dict[str, Any]:
    profile = await core_of(request).run(lambda: core_of(request).profile(name))
    return {"words": profile.words, "takes": [take.facts() for take in profile.takes]}


@router.post("/profiles/{name}/takes", openapi_extra=AUDIO)
async def add_take(request: Request, name: Name, text: Text) -> dict[str, Any]:
    """Enrol one take, making the profile if need be. Doubts about it are in `warnings`."""
    core, (data, _, _) = core_of(request), await upload(request)

    def work() -> dict[str, Any]:
        make_take(clip := decoded(data), text)
        profile = core.profile(name, create=True)
        done = enroll(profile, {text: [clip]}, model=core.catalog.network())
        return done.to_dict() | {"profile": name, "takes": [take.facts() for take in done.added]}

    return await core.run(work)


@router.get("/profiles/{name}/takes/{take}", response_class=Response)
async def get_take(request: Request, name: Name, take: int) -> Response:
    """As a WAV file."""
    found = await core_of(request).run(lambda: _take(core_of(request).profile(name), take))
    return Response(Clip(found.samples[None]).wav(), media_type="audio/wav")


@router.delete("/profiles/{name}/takes/{take}", status_code=204)
async def delete_take(request: Request, name: Name, take: int) -> None:
    core = core_of(request)
    await core.run(lambda: core.profile(name).remove(_take(core.profile(name), take).id))


@router.post("/profiles/{name}/feedback", openapi_extra=AUDIO)
async def feedback(request: Request, name: Name, text: Text) -> dict[str, Any]:
    """Adapt the profile to a clip from real use, and what was really said in it."""
    core, (data, _, _) = core_of(request), await upload(request)

    def work() -> list[Take]:
        lesson = Lesson(decoded(data), core.profile(name), DefaultEngine(core.catalog.network()))
        return lesson(checked_text(text), "confirmed")

    return {"takes": [take.facts() for take in await core.run(work)]}


@router.post("/profiles/{name}/undo")
async def undo(
    request: Request, name: Name, steps: Annotated[int, Query(ge=1)] = 1
) -> dict[str, Any]:
    """Forget the last feedback."""
    core = core_of(request)
    return {"takes": [t.facts() for t in await core.run(lambda: core.profile(name).undo(steps))]}


@router.post("/profiles/{name}/test")
async def test(request: Request, name: Name) -> dict[str, Any]:
    """Recognise each take with that take left out, and name the words that are most `alike`."""
    core = core_of(request)

    def work() -> dict[str, Any]:
        profile, network = core.profile(name), core.catalog.network()
        tested = leave_one_out(profile, model=network).to_dict()
        return tested | {"alike": likenesses(profile.takes, network)}

    return await core.run(work)


def _take(profile: Profile, number: int) -> Take:
    if not (found := [take for take in profile.takes if take.id == number]):
        raise NotFoundError("there is no such take")
    return found[0]
