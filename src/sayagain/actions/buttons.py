"""A global key or a joystick's button, as the talk switch."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sayagain.errors import ActionError, OptionError
from sayagain.extras import extra

Held = Callable[[], bool]


def button(name: str) -> AbstractContextManager[Held]:
    """A key such as `f9` or `ctrl_r`; or `button:3`, or `button:2:3` on the second joystick."""
    if found := re.fullmatch(r"button(?::(\d{1,3}))?:(\d{1,3})", name.lower()):
        return _joystick(int(found[1] or 1), int(found[2]))
    return _key(name.lower())


@contextmanager
def _key(name: str) -> Iterator[Held]:
    keyboard = extra("pynput.keyboard", "actions", ActionError)
    if len(name) != 1 and name not in keyboard.Key.__members__:
        names = " ".join(keyboard.Key.__members__)
        raise OptionError(
            f"there is no key '{name}'; give a character, button:N, or one of {names}"
        )
    wanted, down = keyboard.Key.__members__.get(name), False

    def changed(key: Any, now: bool) -> None:
        nonlocal down
        if key == wanted if wanted else (getattr(key, "char", None) or "").lower() == name:
            down = now

    with keyboard.Listener(lambda key: changed(key, True), lambda key: changed(key, False)):
        yield lambda: down


@contextmanager
def _joystick(stick: int, number: int) -> Iterator[Held]:
    """Both are counted from 1, as games show them."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    pygame = extra("pygame", "actions", ActionError)
    pygame.display.init()
    pygame.joystick.init()
    try:
        if not 1 <= stick <= (count := pygame.joystick.get_count()):
            raise ActionError(f"there is no joystick {stick}; {count} found")
        own = pygame.joystick.Joystick(stick - 1)
        if not 1 <= number <= own.get_numbuttons():
            raise ActionError(f"{own.get_name()} has buttons 1 to {own.get_numbuttons()}")

        def held() -> bool:
            for event in pygame.event.get():
                if event.type == pygame.JOYDEVICEREMOVED and event.instance_id == identity:
                    raise ActionError("the joystick has gone; was it unplugged?")
            return bool(own.get_button(number - 1))

        identity = own.get_instance_id()
        yield held
    finally:
        pygame.quit()
