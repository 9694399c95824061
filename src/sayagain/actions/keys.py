"""Presses keys by their place on the keyboard, since games read that and not the letter."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from sayagain.errors import ActionError
from sayagain.extras import extra

HOLD_S = 0.05
"""A game that looks once in each frame misses a shorter press."""

_EXTENDED = 0xE000
_SCAN_CODE, _EXTENDED_KEY = 8, 1  # Windows' flags
_X_OFFSET = 8  # of X's key codes over Linux's


class Key(NamedTuple):
    scan_code: int
    """Of set 1, as Windows takes it."""
    linux: int
    mac: int


def _row(first: int, names: str, macs: str) -> dict[str, Key]:
    """Keys with consecutive scan codes, which are also their codes on Linux."""
    pairs = enumerate(zip(names.split(), macs.split(), strict=True), first)
    return {name: Key(code, code, int(mac, 16)) for code, (name, mac) in pairs}


KEYS = {
    **_row(1, "esc 1 2 3 4 5 6 7 8 9 0", "35 12 13 14 15 17 16 1a 1c 19 1d"),
    **_row(12, "minus equals backspace tab", "1b 18 33 30"),
    **_row(16, "q w e r t y u i o p", "0c 0d 0e 0f 11 10 20 22 1f 23"),
    **_row(26, "left_bracket right_bracket enter ctrl", "21 1e 24 3b"),
    **_row(30, "a s d f g h j k l semicolon quote", "00 01 02 03 05 04 26 28 25 29 27"),
    **_row(41, "backquote shift backslash z x c v b n m", "32 38 2a 06 07 08 09 0b 2d 2e"),
    **_row(51, "comma period slash shift_r num_times", "2b 2f 2c 3c 43"),
    **_row(56, "alt space caps_lock", "3a 31 39"),
    **_row(59, "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10", "7a 78 63 76 60 61 62 64 65 6d"),
    **_row(71, "num_7 num_8 num_9 num_minus num_4 num_5 num_6", "59 5b 5c 4e 56 57 58"),
    **_row(78, "num_plus num_1 num_2 num_3 num_0 num_period", "45 53 54 55 52 41"),
    **_row(87, "f11 f12", "67 6f"),
    **{
        name: Key(_EXTENDED | scan_code, linux, mac)
        for name, (scan_code, linux, mac) in {
            "num_enter": (0x1C, 96, 0x4C),
            "ctrl_r": (0x1D, 97, 0x3E),
            "num_divide": (0x35, 98, 0x4B),
            "alt_r": (0x38, 100, 0x3D),
            "home": (0x47, 102, 0x73),
            "up": (0x48, 103, 0x7E),
            "page_up": (0x49, 104, 0x74),
            "left": (0x4B, 105, 0x7B),
            "right": (0x4D, 106, 0x7C),
            "end": (0x4F, 107, 0x77),
            "down": (0x50, 108, 0x7D),
            "page_down": (0x51, 109, 0x79),
            "insert": (0x52, 110, 0x72),
            "delete": (0x53, 111, 0x75),
            "cmd": (0x5B, 125, 0x37),
        }.items()
    },
}
"""By their names on a US keyboard."""


def press(chords: list[list[str]], hold_s: float) -> None:
    """One chord after another. No key is left down, whatever happens."""
    touch = keyboard()
    for chord in chords:
        with ExitStack() as held:
            for name in chord:
                touch(KEYS[name], True)
                held.callback(touch, KEYS[name], False)
            time.sleep(hold_s)
        time.sleep(HOLD_S)


@cache
def keyboard() -> Callable[[Key, bool], None]:
    """A function that puts a key down, or lets it up."""
    pynput = extra("pynput.keyboard", "actions", ActionError)
    controller, code = pynput.Controller(), pynput.KeyCode.from_vk
    if sys.platform == "win32":
        # With the scan code flag, Windows ignores the virtual key.
        return lambda key, down: controller.touch(
            code(
                0xFF,
                _scan=key.scan_code & 0xFF,
                _flags=_SCAN_CODE | _EXTENDED_KEY * (key.scan_code > 0xFF),
            ),
            down,
        )
    if sys.platform == "darwin":
        return lambda key, down: controller.touch(code(key.mac), down)
    from Xlib import X, display

    screen = display.Display()

    def touch(key: Key, down: bool) -> None:
        screen.xtest_fake_input(X.KeyPress if down else X.KeyRelease, key.linux + _X_OFFSET)
        screen.sync()

    return touch
